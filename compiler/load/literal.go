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
		at := places()[max(0, min(offset, length))]
		pos := start
		pos.Column += at.column
		if at.line > 0 {
			pos.Line = start.Line + at.line
			pos.Column = at.column + 1
		}
		return pos
	}
}

// place is a position inside a string literal. line counts from the literal's first line. column counts from the
// literal's start on that first line, and from the start of the line on later ones.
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

// appendPlaces adds the place of each decoded byte from at to the end of the line, and that of the line's end.
// It reports whether the line's end is escaped.
func appendPlaces(places []place, line string, at place, escape string) (_ []place, continues bool) {
	for at.column < len(line) {
		written, decoded := 1, 1
		code, isEscape := strings.CutPrefix(line[at.column:], escape)
		if isEscape && code == "" {
			return append(places, at), true
		}
		if isEscape {
			// \u and \U take hexadecimal digits. Every other escape is one letter, and gives one byte.
			digits := min(map[byte]int{'u': 4, 'U': 8}[code[0]], len(code)-1)
			char, _ := strconv.ParseUint(code[1:1+digits], 16, 31)
			written = len(escape) + 1 + digits
			decoded = max(1, utf8.RuneLen(rune(char)))
		}
		for range decoded {
			places = append(places, at)
		}
		at.column += written
	}
	return append(places, at), false
}
