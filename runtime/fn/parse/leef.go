package parse

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

var leefHeader = [...]string{"leef_version", "vendor", "product", "version", "event_id"}

// LEEF is parse_leef. What stands before "LEEF:", such as a syslog header, is left out.
func LEEF(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_leef", v)
	if !ok {
		return value.Null()
	}
	_, text, _ = strings.Cut(c.ValidText(text), "LEEF:")
	text = strings.TrimRight(text, "\r\n")
	var header [len(leefHeader)]string
	for i := range header {
		end := indexUnescaped(text, 0, '|')
		if end < 0 && (i < len(header)-1 || strings.Contains(text, "=")) {
			return c.Fail("parse_leef: the text has no LEEF header of five fields")
		}
		if end < 0 {
			end = len(text)
		}
		header[i] = strings.TrimSpace(text[:end])
		text = text[min(end+1, len(text)):]
	}
	delimiter := "\t"
	switch header[0] {
	case "1.0", "1":
	case "2.0", "2":
		delimiter, text, ok = cutDelimiter(c, text)
	default:
		return c.Fail("parse_leef: the version is neither 1.0 nor 2.0")
	}
	if !ok {
		return c.Fail("parse_leef: the delimiter is neither one character nor a code such as x09")
	}
	record := c.NewRecord()
	for i, name := range leefHeader {
		record.Put(name, headerEscapes.decode(c, header[i]))
	}
	record.Put("attributes", leefAttributes(c, text, delimiter))
	return record.Done()
}

// cutDelimiter reads the sixth field of version 2's header. If that is empty or missing, the delimiter is a tab.
func cutDelimiter(c *value.Context, text string) (delimiter, rest string, ok bool) {
	first, size := utf8.DecodeRuneInString(text)
	if first != '=' && strings.HasPrefix(text[size:], "|") {
		return text[:size], text[size+1:], true
	}
	field, rest, hasField := strings.Cut(text, "|")
	switch {
	case !hasField || strings.Index(field, "=") > 0:
		return "\t", text, true
	case field == "" || field == `\t`:
		return "\t", rest, true
	}
	digits := strings.TrimPrefix(field, "0")
	if digits == "" || digits[0] != 'x' && digits[0] != 'X' {
		return "", "", false
	}
	code, err := strconv.ParseUint(digits[1:], 16, 16)
	buffer := c.Buffer()
	*buffer = utf8.AppendRune(*buffer, rune(code))
	return lex.View(*buffer), rest, err == nil && code != '='
}

// leefAttributes gives the record of the pairs. LEEF has no escapes, so where no key and = follow a delimiter, that
// is a part of the value.
func leefAttributes(c *value.Context, text, delimiter string) value.Value {
	record := newPairs(c)
	key := ""
	var start, end, at int
	for piece := range strings.SplitSeq(text, delimiter) {
		name, _, isPair := strings.Cut(piece, "=")
		trimmed := strings.TrimSpace(name)
		if isPair && trimmed != "" {
			if key != "" {
				record.put(key, value.String(text[start:end]))
			}
			key = trimmed
			start = at + len(name) + 1
		}
		if isPair || trimmed != "" {
			end = at + len(piece)
		}
		at += len(piece) + len(delimiter)
	}
	if key != "" {
		record.put(key, value.String(text[start:end]))
	}
	return record.done()
}
