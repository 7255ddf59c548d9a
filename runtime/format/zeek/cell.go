package zeek

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/format/internal/table"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// cellSyntax is what a header says about the cells below it.
type cellSyntax struct {
	table.Dialect
	setSeparator string
}

func (s cellSyntax) column(zeekType string) table.Column {
	if _, inner, isList := strings.Cut(zeekType, "["); isList {
		return table.Column{Type: zeekType, Convert: s.list(s.scalar(strings.TrimSuffix(inner, "]")))}
	}
	return s.scalar(zeekType)
}

func (s cellSyntax) scalar(zeekType string) table.Column {
	switch zeekType {
	case "count", "int", "port", "counter":
		return table.Column{Type: zeekType, Kind: table.Integer, Convert: table.AppendInteger}
	case "double", "time", "interval":
		return table.Column{Type: zeekType, Kind: table.Decimal, Convert: table.AppendDecimal}
	case "bool":
		return table.Column{Type: zeekType, Convert: appendBool}
	}
	return table.Column{Type: zeekType, Kind: table.Text, Convert: s.appendText}
}

func appendBool(dst []byte, cell string) ([]byte, bool) {
	if cell == "T" {
		return append(dst, "true"...), true
	}
	return append(dst, "false"...), cell == "F"
}

func (s cellSyntax) appendText(dst []byte, cell string) ([]byte, bool) {
	if cell == s.Empty {
		cell = ""
	}
	return lex.AppendQuoted(dst, unescape(cell)), true
}

func (s cellSyntax) list(element table.Column) func([]byte, string) ([]byte, bool) {
	return func(dst []byte, cell string) (_ []byte, ok bool) {
		dst = append(dst, '[')
		if cell == s.Empty || cell == "" {
			return append(dst, ']'), true
		}
		for more := true; more; {
			var text string
			text, cell, more = strings.Cut(cell, s.setSeparator)
			if text == s.Unset {
				dst = append(lex.Separate(dst), "null"...)
			} else {
				dst, ok = element.Convert(lex.Separate(dst), text)
				if !ok {
					return dst, false
				}
			}
		}
		return append(dst, ']'), true
	}
}

// unescape undoes \\ and \xNN. As in Zeek's own JSON, a byte that is no text stays written as \xNN.
func unescape(cell string) string {
	if strings.IndexByte(cell, '\\') < 0 {
		return cell
	}
	text := make([]byte, 0, len(cell))
	for cell != "" {
		var run []byte
		for len(cell) >= 4 && cell[:2] == `\x` {
			longer, err := hex.AppendDecode(run, []byte(cell[2:4]))
			if err != nil {
				break
			}
			run = longer
			cell = cell[4:]
		}
		switch {
		case run != nil:
			text = appendReadable(text, run)
		case strings.HasPrefix(cell, `\\`):
			text = append(text, '\\')
			cell = cell[2:]
		default:
			text = append(text, cell[0])
			cell = cell[1:]
		}
	}
	return lex.View(text)
}

// appendReadable appends bytes that were escaped. Invalid UTF-8, and control characters other than white space and
// backspace, keep the form \xNN.
func appendReadable(dst, run []byte) []byte {
	for len(run) > 0 {
		r, size := utf8.DecodeRune(run)
		if r == utf8.RuneError && size == 1 || r == 0x7f || r < ' ' && !strings.ContainsRune("\b\f\n\r\t", r) {
			dst = fmt.Appendf(dst, `\x%02x`, run[0])
		} else {
			dst = append(dst, run[:size]...)
		}
		run = run[size:]
	}
	return dst
}
