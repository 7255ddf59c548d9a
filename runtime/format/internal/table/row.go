package table

import (
	"fmt"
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
	var cells []string
	for number, row := range format.Lines(text, first, out) {
		if l.columns > 1 && format.IsBlank(row) {
			continue
		}
		isWritten := l.WriteRow(w, e, row)
		if isWritten {
			out.Accept(row, number)
			continue
		}
		cells = slices.AppendSeq(cells[:0], strings.SplitSeq(row, l.Separator))
		if l.Separator == " " {
			cells = strings.Fields(row) // aligned by hand, or with a space at the end
		}
		if l.Lenient && len(cells) != l.columns {
			l.writeUnparsed(w, e, row)
			out.Accept(row, number)
			continue
		}
		reason := l.Write(w, e, cells)
		if reason != "" {
			out.Reject(row, number, reason)
		} else {
			out.Accept(row, number)
		}
	}
}

// writeUnparsed makes e the event for a row whose cells cannot be matched to the columns.
func (l *Layout) writeUnparsed(w *event.Workspace, e *event.Event, row string) {
	buffer := w.Buffer()
	json := append(*buffer, l.opening...)
	json = append(lex.Separate(json), `"unparsed":`...)
	*buffer = append(lex.AppendQuoted(json, row), '}')
	w.Adopt(e, lex.View(*buffer))
}

// WriteRow makes e the event for a row without cutting it into cells first. If it reports false, Write must decide.
func (l *Layout) WriteRow(w *event.Workspace, e *event.Event, row string) bool {
	return l.inOrder && l.write(w, e, row, nil) == nil
}

// Write makes e the event for a row's cells, or gives the reason why they are bad.
func (l *Layout) Write(w *event.Workspace, e *event.Event, cells []string) (reason string) {
	if len(cells) != l.columns {
		return fmt.Sprintf("the row has %d columns, and the header %d", len(cells), l.columns)
	}
	bad := l.write(w, e, "", cells)
	if bad != nil {
		return fmt.Sprintf("the value in column %s is no valid %s", strings.Join(bad.Path, "."), bad.Type)
	}
	return ""
}

// write makes e the event for a row. It takes the values from cells if that is not nil, and otherwise cuts them from
// row as it goes. It gives the step at which it failed, or nil.
func (l *Layout) write(w *event.Workspace, e *event.Event, row string, cells []string) *step {
	buffer, padded := w.Buffer(), w.Buffer()
	// copyPlain needs a separator after the last cell too, and eight zeros so that it can read 8 bytes from anywhere.
	*padded = append(*padded, row...)
	*padded = append(*padded, l.Separator...)
	*padded = append(*padded, 0, 0, 0, 0, 0, 0, 0, 0)
	room := l.keyBytes + len(row)
	json := append(slices.Grow(*buffer, room), l.opening...)
	w.AdoptUnlocated(e, "")
	if l.tag != nil {
		e.Spans[l.tag.Field] = scan.Span{Start: uint32(len(`{:`) + len(l.tag.Quoted)), End: uint32(len(json))}
	}
	at := 0
	for next := 0; next < len(l.steps); next++ {
		if cells == nil {
			json, at, next = l.copyPlain(json, *padded, at, next, e.Spans)
			if next == len(l.steps) {
				break
			}
		}
		s := &l.steps[next]
		var cell string
		switch {
		case s.action == closeRecord:
			json = s.close(json, e.Spans)
			continue
		case s.action == openRecord:
		case cells != nil:
			cell = cells[s.cell]
		case at > len(row):
			return s
		default:
			cell, _, _ = strings.Cut(row[at:], l.Separator)
			at += len(cell) + 1
			if cell == "" && l.Separator == " " {
				return s
			}
		}
		var ok bool
		json, ok = s.append(json, cell, &l.Dialect, e.Spans)
		if !ok {
			return s
		}
		json = slices.Grow(json, room)
	}
	if cells == nil && at != len(row)+1 {
		return &l.steps[0]
	}
	*buffer = append(json, '}')
	e.JSON = lex.View(*buffer)
	return nil
}

// append is the general way to do a step that writes a cell or opens a record. copyPlain is the fast one.
func (s *step) append(json []byte, cell string, dialect *Dialect, spans []scan.Span) (_ []byte, ok bool) {
	if s.action == writeCell && cell == dialect.Unset {
		return json, true
	}
	json = append(lex.Separate(json), s.key[1:]...)
	start := len(json)
	if s.action == openRecord {
		json, ok = append(json, '{'), true
	} else {
		json, ok = s.Convert(json, cell)
	}
	if !ok && dialect.Lenient {
		json, ok = lex.AppendQuoted(json[:start], cell), true
	}
	if s.node != nil {
		spans[s.node.Field] = scan.Span{Start: uint32(start), End: uint32(len(json))}
	}
	return json, ok
}

// close ends a record, or takes it back if all its fields were unset.
func (s *step) close(json []byte, spans []scan.Span) []byte {
	if json[len(json)-1] != '{' {
		json = append(json, '}')
		if s.node != nil {
			spans[s.node.Field].End = uint32(len(json))
		}
		return json
	}
	json = json[:len(json)-len(s.key)]
	if json[len(json)-1] == ',' {
		json = json[:len(json)-1]
	}
	if s.node != nil {
		spans[s.node.Field] = scan.Span{}
	}
	return json
}
