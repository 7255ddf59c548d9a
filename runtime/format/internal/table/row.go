package table

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Decode implements format.Decoder for rows that have no quoting.
func (l *Layout) Decode(text string, first int64, out format.Output) {
	w, e := out.Workspace(), out.Event()
	cells := make([]string, 0, l.columns)
	for number, row := range format.Lines(text, first, out) {
		if l.columns > 1 && format.IsBlank(row) {
			continue
		}
		var plain bool
		if cells, plain = l.split(cells[:0], row); l.Separator == " " && len(cells) != l.columns {
			cells = strings.Fields(row) // aligned by hand, or with a space at the end
		}
		if reason := l.Write(w, e, cells, len(row), plain); reason != "" {
			out.Reject(row, number, reason)
		} else {
			out.Accept(row, number)
		}
	}
}

const (
	ones  = 0x0101010101010101
	lows  = 0x7f7f7f7f7f7f7f7f
	highs = 0x8080808080808080
)

// zeroBytes marks exactly the bytes of a word that are zero.
func zeroBytes(word uint64) uint64 { return ^((word&lows + lows) | word) & highs }

// split appends a row's cells, and reports whether JSON can hold them all without an escape.
func (l *Layout) split(cells []string, row string) (_ []string, plain bool) {
	if len(l.Separator) != 1 || len(row) < 8 {
		return slices.AppendSeq(cells, strings.SplitSeq(row, l.Separator)), false
	}
	separators, start := uint64(l.Separator[0])*ones, 0
	var odd uint64
	for next := 0; next < len(row); next += 8 {
		// The last word overlaps the one before.
		i := min(next, len(row)-8)
		word := lex.Word(row[i : i+8])
		found := zeroBytes(word ^ separators)
		odd |= (word | zeroBytes(word&(ones*0xe0)) | zeroBytes(word^ones*'"') | zeroBytes(word^ones*'\\')) &^ found
		for found >>= 8 * (next - i); found != 0; found &= found - 1 {
			end := next + bits.TrailingZeros64(found)>>3
			cells, start = append(cells, row[start:end]), end+1
		}
	}
	return append(cells, row[start:]), odd&highs == 0
}

// Write makes e the event for a row of this size, or gives the reason why it is bad. plain says that no
// cell needs an escape in JSON.
func (l *Layout) Write(w *event.Workspace, e *event.Event, cells []string, size int, plain bool) (reason string) {
	if len(cells) != l.columns {
		return fmt.Sprintf("the row has %d columns, and the header %d", len(cells), l.columns)
	}
	buffer := w.Buffer()
	json := append(slices.Grow(*buffer, l.keyBytes+size), l.opening...)
	w.AdoptUnlocated(e, "")
	spans := e.Spans
	if l.tag != nil {
		spans[l.tag.Field] = scan.Span{Start: uint32(len(`{:`) + len(l.tag.Quoted)), End: uint32(len(json))}
	}
	for i := range l.steps {
		s := &l.steps[i]
		if s.action == closeRecord {
			json = s.close(json, spans)
			continue
		}
		if s.action == writeCell && isCell(cells[s.cell], l.Unset) {
			continue
		}
		json = s.appendKey(json)
		start := len(json)
		if s.action == openRecord {
			json = append(json, '{')
		} else if cell := cells[s.cell]; s.Kind == Text && plain && !isCell(cell, l.Empty) {
			json = append(append(append(json, '"'), cell...), '"')
		} else if s.Kind >= Integer && isPlainNumber(cell, s.Kind == Decimal) {
			json = append(json, cell...)
		} else if converted, ok := s.Convert(json, cell); ok {
			json = converted
		} else {
			return fmt.Sprintf("the value in column %s is no valid %s", strings.Join(s.Path, "."), s.Type)
		}
		if s.node != nil {
			spans[s.node.Field] = scan.Span{Start: uint32(start), End: uint32(len(json))}
		}
	}
	*buffer = append(json, '}')
	e.JSON = lex.View(*buffer)
	return ""
}

// isCell is ==, without a call for the cells that differ at once.
func isCell(cell, mark string) bool {
	return len(cell) == len(mark) && (len(cell) == 0 || cell[0] == mark[0] && (len(cell) == 1 || cell == mark))
}

func (s *step) appendKey(json []byte) []byte {
	n := len(json)
	if json[n-1] == '{' {
		return append(json, s.key[1:]...)
	}
	if len(s.key) > shortKey || cap(json)-n < shortKey {
		return append(json, s.key...)
	}
	*(*[shortKey]byte)(json[n : n+shortKey]) = s.short
	return json[:n+len(s.key)]
}

// close ends a record, or takes it back if all its fields were unset.
func (s *step) close(json []byte, spans []scan.Span) []byte {
	if json[len(json)-1] != '{' {
		if json = append(json, '}'); s.node != nil {
			spans[s.node.Field].End = uint32(len(json))
		}
		return json
	}
	if json = json[:len(json)-len(s.key)]; json[len(json)-1] == ',' {
		json = json[:len(json)-1]
	}
	if s.node != nil {
		spans[s.node.Field] = scan.Span{}
	}
	return json
}

// isPlainNumber reports whether a cell is digits, with a fraction if it may have one, as JSON spells them.
func isPlainNumber(cell string, mayHaveFraction bool) bool {
	for i := range len(cell) {
		if cell[i]-'0' > 9 {
			if cell[i] != '.' || !mayHaveFraction || i == 0 || i == len(cell)-1 {
				return false
			}
			mayHaveFraction = false
		}
	}
	return len(cell) == 1 || len(cell) > 1 && (cell[0] != '0' || cell[1] == '.')
}
