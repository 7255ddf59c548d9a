package parse

import (
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// unwanted is the slot of a key that nobody asked for.
const unwanted = -1

// keySlots says which of a picker's values each wanted key fills.
type keySlots map[string]int

func (k keySlots) of(key string) int {
	slot, isWanted := k[key]
	if !isWanted {
		return unwanted
	}
	return slot
}

// validText gives text as it reads after being written as JSON: with U+FFFD for each byte of invalid UTF-8.
func validText(c *value.Context, text string) string {
	if utf8.ValidString(text) {
		return text
	}
	buffer := c.Buffer()
	for _, r := range text {
		*buffer = utf8.AppendRune(*buffer, r)
	}
	return lex.View(*buffer)
}
