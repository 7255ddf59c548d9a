package parse

import (
	"math/bits"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// A text of pairs is a lead, a value, a lead, a value and so on. A lead is all from the end of one value
// through the next =, such as ` user=`.

// KV is parse_kv. Words without a = are left out.
func KV(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return value.Null()
	}
	record := newPairs(c)
	for at := 0; ; {
		lead := leadAt(text, at)
		if lead == "" {
			return record.done()
		}
		var member string
		member, at = valueAt(c, text, at+len(lead))
		key := keyOf(lead)
		if key != "" {
			record.put(key, member)
		}
	}
}

// leadAt gives the lead that starts at text[at], or "" if no pair is left.
func leadAt(text string, at int) string {
	rest := text[at:]
	return rest[:strings.IndexByte(rest, '=')+1]
}

// keyOf gives the last word of a lead, without quotes. A pair whose key is "" is left out.
func keyOf(lead string) string {
	end := len(lead) - 1
	start := end
	for start > 0 && lead[start-1] > ' ' && !isSeparator(lead[start-1]) {
		start--
	}
	for start < end && lead[start] == '"' {
		start++
	}
	for start < end && lead[end-1] == '"' {
		end--
	}
	return lead[start:end]
}

func isSeparator(b byte) bool { return b == ',' || b == ';' }

// valueAt gives the value that starts at text[at], and where the next lead starts. A value ends at its closing
// quote, or at white space. A comma or a semicolon before that white space is a separator.
func valueAt(c *value.Context, text string, at int) (member string, next int) {
	if at == len(text) {
		return "", at
	}
	quote := text[at]
	if quote == '"' || quote == '\'' {
		end := indexEither(text, at+1, quote, '\\')
		if end < len(text) && text[end] == quote {
			return text[at+1 : end], end + 1
		}
		return escapedValueAt(c, text, at)
	}
	end := indexBlank(text, at)
	if end > at && end < len(text) && isSeparator(text[end-1]) {
		return text[at : end-1], end
	}
	return text[at:end], end
}

// escapedValueAt is valueAt for a quoted value that has a backslash or is not closed.
func escapedValueAt(c *value.Context, text string, at int) (member string, next int) {
	quote := text[at]
	buffer := c.Buffer()
	for at++; ; at++ {
		end := indexEither(text, at, quote, '\\')
		*buffer = append(*buffer, text[at:end]...)
		if end == len(text) || text[end] == quote {
			return lex.View(*buffer), min(end+1, len(text))
		}
		at = end
		if at+1 < len(text) && (text[at+1] == quote || text[at+1] == '\\') {
			at++
		}
		*buffer = append(*buffer, text[at])
	}
}

// Searches read a word of eight bytes at a time. In (word - n*ones) &^ word & highs, the lowest bit
// that is set lies in the first byte below n.
const (
	wordSize = 8
	ones     = 0x0101010101010101
	highs    = 0x8080808080808080
)

// indexEither gives the place of the first a or b from text[at], or len(text). Both are ASCII.
func indexEither(text string, at int, a, b byte) int {
	for ; at+wordSize <= len(text); at += wordSize {
		word := lex.Word(text[at : at+wordSize])
		found := ((word ^ ones*uint64(a) - ones) | (word ^ ones*uint64(b) - ones)) &^ word & highs
		if found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	for at < len(text) && text[at] != a && text[at] != b {
		at++
	}
	return at
}

// indexBlank gives the place of the first space or control character from text[at], or len(text).
func indexBlank(text string, at int) int {
	for ; at+wordSize <= len(text); at += wordSize {
		word := lex.Word(text[at : at+wordSize])
		found := (word - ones*(' '+1)) &^ word & highs
		if found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	for at < len(text) && text[at] > ' ' {
		at++
	}
	return at
}
