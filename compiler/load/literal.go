package load

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"cuelang.org/go/cue/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// offsets gives the model.Text.Offsets of a string literal whose value has this length.
func (s *syntax) offsets(literal *ast.BasicLit, length int) func(int) diag.Pos {
	start := s.pos(literal.Pos())
	places := sync.OnceValue(func() []place { return placesIn(literal.Value) })
	return func(offset int) diag.Pos {
		if len(places()) != length+1 {
			return start
		}
		at, pos := places()[max(0, min(offset, length))], start
		pos.Column += at.column
		if at.line > 0 {
			pos.Line, pos.Column = start.Line+at.line, at.column+1
		}
		return pos
	}
}

// place counts from the start of a literal, or of a later line of it.
type place struct{ line, column int }

// placesIn gives the place of each byte of a literal's value, and of its end.
func placesIn(raw string) []place {
	hashes := len(raw) - len(strings.TrimLeft(raw, "#"))
	escape := `\` + raw[:hashes]
	lines := strings.Split(raw, "\n")
	if len(lines) == 1 {
		places, _ := appendPlaces(nil, raw[:len(raw)-hashes-1], place{0, hashes + 1}, escape)
		return places
	}
	closing := lines[len(lines)-1]
	indent := len(closing) - len(strings.TrimLeft(closing, " \t"))
	var places []place
	for i, line := range lines[1 : len(lines)-1] {
		var continues bool
		line = strings.TrimSuffix(line, "\r")
		places, continues = appendPlaces(places, line, place{i + 1, min(indent, len(line))}, escape)
		if continues {
			places = places[:len(places)-1]
		}
	}
	return places
}

// appendPlaces adds the rest of a line and its end. It reports whether the line end is escaped.
func appendPlaces(places []place, line string, at place, escape string) (_ []place, continues bool) {
	for at.column < len(line) {
		written, decoded := 1, 1
		if code, isEscape := strings.CutPrefix(line[at.column:], escape); isEscape && code == "" {
			return append(places, at), true
		} else if isEscape {
			digits := min(map[byte]int{'u': 4, 'U': 8}[code[0]], len(code)-1)
			char, _ := strconv.ParseUint(code[1:1+digits], 16, 31)
			written, decoded = len(escape)+1+digits, max(1, utf8.RuneLen(rune(char)))
		}
		for range decoded {
			places = append(places, at)
		}
		at.column += written
	}
	return append(places, at), false
}
