package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/value"
)

var (
	cefHeader = [...]string{"cef_version", "device_vendor", "device_product", "device_version", "signature_id", "name", "severity"}

	unescapeHeader    = strings.NewReplacer(`\|`, "|", `\\`, `\`)
	unescapeExtension = strings.NewReplacer(`\=`, "=", `\\`, `\`, `\n`, "\n", `\r`, "\r", `\|`, "|")
)

func unescaped(text string, escapes *strings.Replacer) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	return escapes.Replace(text)
}

// indexUnescaped is strings.IndexByte from a place, but passes over what has a backslash before it.
func indexUnescaped(text string, from int, wanted byte) int {
	for i := from; i < len(text); i++ {
		switch text[i] {
		case wanted:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// CEF is parse_cef. What stands before "CEF:", such as a syslog header, is left out.
func CEF(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_cef", v)
	if !ok {
		return value.Null()
	}
	_, text, _ = strings.Cut(text, "CEF:")
	record := c.NewRecord()
	for i, name := range cefHeader {
		end := indexUnescaped(text, 0, '|')
		if end < 0 && i < len(cefHeader)-1 {
			return c.Fail("parse_cef: the text has no CEF header of seven fields")
		} else if end < 0 {
			end = len(text)
		}
		record.Put(name, value.String(unescaped(strings.TrimSpace(text[:end]), unescapeHeader)))
		text = text[min(end+1, len(text)):]
	}
	return record.Put("extension", extension(c, text)).Done()
}

// extension ends a value only at the next key, since values have spaces, and often a = that is not escaped.
func extension(c *value.Context, text string) value.Value {
	record, key, valueStart := newPairs(c), "", 0
	for equals := indexUnescaped(text, 0, '='); equals >= 0; equals = indexUnescaped(text, equals+1, '=') {
		start := equals
		for start > 0 && isKeyByte(text[start-1]) {
			start--
		}
		if start == equals || start > 0 && text[start-1] != ' ' {
			continue
		}
		if key != "" {
			record.put(key, unescaped(text[valueStart:start-1], unescapeExtension))
		}
		key, valueStart = text[start:equals], equals+1
	}
	if key != "" {
		record.put(key, unescaped(strings.TrimRight(text[valueStart:], " \r\n"), unescapeExtension))
	}
	return record.done()
}

func isKeyByte(b byte) bool {
	return b|0x20-'a' < 26 || b-'0' < 10 || strings.IndexByte("_.-[]", b) >= 0
}
