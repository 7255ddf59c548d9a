package parse

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

const escapeSize = len("%20")

// unescape decodes a part of a URL, and writes the byte plus for each +.
// A % that starts no escape stays as it is, and so do
// escapes that are not UTF-8, since an event could not hold their bytes.
func unescape(c *value.Context, text string, plus byte) string {
	if !strings.ContainsAny(text, "%+") {
		return text
	}
	buffer := c.Buffer()
	out := *buffer
	for text != "" {
		r, length := escapedRune(text)
		switch {
		case length > 0:
			out = utf8.AppendRune(out, r)
		case text[0] == '+':
			out = append(out, plus)
		default:
			out = append(out, text[0])
		}
		text = text[max(length, 1):]
	}
	*buffer = out
	return value.Finish(buffer)
}

// escapedRune reads the character whose escapes a text starts with. The length is 0 if there is none.
func escapedRune(text string) (r rune, length int) {
	var bytes [utf8.UTFMax]byte
	count := 0
	for !utf8.FullRune(bytes[:count]) {
		if len(text) < escapeSize || text[0] != '%' {
			return 0, 0
		}
		_, err := hex.Decode(bytes[count:], lex.Bytes(text[1:escapeSize]))
		if err != nil {
			return 0, 0
		}
		text = text[escapeSize:]
		count++
	}
	r, size := utf8.DecodeRune(bytes[:count])
	if r == utf8.RuneError && size == 1 {
		return 0, 0
	}
	return r, size * escapeSize
}

// DecodeURL is decode_url. A + stays, since it stands for a space only in a query.
func DecodeURL(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("decode_url", v)
	if !ok {
		return value.Null()
	}
	return value.String(unescape(c, text, '+'))
}
