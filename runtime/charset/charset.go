// Package charset turns text in another encoding into UTF-8, and finds text that cannot be UTF-8 as it stands.
package charset

import (
	"strings"

	"github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Encoding is how bytes stand for text. Where one is optional, nil means UTF-8.
type Encoding = encoding.Encoding

// utf8Mark is the byte-order mark of UTF-8, and replacement is what stands for bytes that are not text.
const (
	utf8Mark    = "\ufeff"
	replacement = "\ufffd"
)

// IsUTF8 reports whether text in an encoding needs no decoding.
func IsUTF8(e Encoding) bool { return e == nil || e == unicode.UTF8 }

// Decode converts a whole text to UTF-8. A byte-order mark overrides the encoding. isDecoded is false if the text is
// given back unchanged, in which case it may have invalid bytes.
func Decode(e Encoding, text string) (_ string, isDecoded bool) {
	switch {
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		e = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case IsUTF8(e), strings.HasPrefix(text, utf8Mark):
		return text, false
	}
	decoded, _, _ := transform.Bytes(e.NewDecoder(), lex.Bytes(text)) // a decoder replaces what it cannot read
	return lex.View(decoded), true
}

// IsText reports whether text is valid UTF-8 with no NUL.
func IsText(text string) bool { return !HasNUL(text) && utf8.Valid(lex.Bytes(text)) }

// HasNUL reports whether text has a NUL byte.
func HasNUL(text string) bool { return strings.IndexByte(text, 0) >= 0 }

// CountInvalid gives the number of bytes that are no part of valid UTF-8.
func CountInvalid(text string) int { return len(text) - len(strings.ToValidUTF8(text, "")) }

// CountReplaced gives the number of U+FFFD in a text.
func CountReplaced(text string) int { return strings.Count(text, replacement) }
