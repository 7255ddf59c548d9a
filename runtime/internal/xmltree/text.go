package xmltree

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// place is where some text stands, which decides how it is decoded.
type place uint8

const (
	inText place = 1 << iota
	inAttribute
	inCDATA
)

// specialIn has, for each byte, the places where it does not stand for itself.
var specialIn = [256]place{'&': inText | inAttribute, '\r': inText | inAttribute | inCDATA, '\n': inAttribute, '\t': inAttribute}

func plainLength(text string, where place) int {
	for i := range len(text) {
		if specialIn[text[i]]&where != 0 {
			return i
		}
	}
	return len(text)
}

// decode expands references. As XML has it, every line end becomes a line feed, and in an attribute a space.
func (t *Tree) decode(text string, where place) (string, error) {
	plain := plainLength(text, where)
	if plain == len(text) {
		return text, nil
	}
	out := *t.scratch
	start := len(out)
	for plain < len(text) {
		out = append(out, text[:plain]...)
		text = text[plain:]
		r, length := special(text, where)
		if length == 0 {
			return "", errReference
		}
		out = utf8.AppendRune(out, r)
		text = text[length:]
		plain = plainLength(text, where)
	}
	out = append(out, text...)
	*t.scratch = out
	return lex.View(out[start:]), nil
}

// special reads the reference or the white space that text starts with. The length is 0 for a bad reference.
func special(text string, where place) (r rune, length int) {
	if text[0] == '&' {
		return reference(text)
	}
	length = 1
	if strings.HasPrefix(text, "\r\n") {
		length = 2
	}
	if where == inAttribute {
		return ' ', length
	}
	return '\n', length
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "apos": '\'', "quot": '"'}

func reference(text string) (r rune, length int) {
	name, _, isClosed := strings.Cut(text[1:], ";")
	if !isClosed {
		return 0, 0
	}
	length = len(name) + len("&;")
	r, isEntity := entities[name]
	if isEntity {
		return r, length
	}
	digits, isNumber := strings.CutPrefix(name, "#")
	digits, isHex := strings.CutPrefix(digits, "x")
	base := 10
	if isHex {
		base = 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	if !isNumber || err != nil || !utf8.ValidRune(rune(code)) {
		return 0, 0
	}
	return rune(code), length
}

func (t *Tree) addPiece(text string, where place) error {
	decoded, err := t.decode(text, where)
	t.pieces = append(t.pieces, decoded)
	return err
}

// takePieces gives an element's text. Beside elements, white space at its ends is only layout.
func (t *Tree) takePieces(first int, hasElements bool) string {
	pieces := t.pieces[first:]
	text := t.join(pieces...)
	clear(pieces)
	t.pieces = t.pieces[:first]
	if hasElements {
		return strings.TrimRight(skipSpace(text), " \t\r\n")
	}
	return text
}

func (t *Tree) join(texts ...string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	start := len(*t.scratch)
	for _, text := range texts {
		*t.scratch = append(*t.scratch, text...)
	}
	return lex.View((*t.scratch)[start:])
}
