package event

import (
	"cmp"
	"math"
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// editRoom keeps a small addition to a large event from costing a second copy.
const editRoom = 256

const tooLarge = "the event is larger than limits.event_size"

// Write gives the event its changes, and begins on it again. Values that were read before stay good. It fails, as an
// expression does, if the event has grown past limits.event_size.
func (d *Draft) Write() {
	if !d.takesNotes && !d.root.isEdited {
		return
	}
	e, buffer := d.event, d.w.Buffer()
	d.spans = d.w.takeSpans()
	clear(d.spans)
	*buffer = d.appendEvent(*buffer)
	if len(*buffer) > d.limit {
		d.w.Fail(tooLarge)
		return
	}
	e.JSON = value.Finish(buffer)
	e.Spans = d.spans
	e.ownJSON = true
	e.ownSpans = true
	d.Begin(e)
}

func (d *Draft) appendEvent(json []byte) []byte {
	if d.takesNotes {
		l := d.layoutOfNotes()
		if l != nil {
			return d.appendLaidOut(json, l)
		}
	}
	if d.root.isOriginal {
		json = slices.Grow(json, len(d.event.JSON)+editRoom)
	}
	return d.appendRecord(json, &d.root)
}

// record writes an edited record on its own, for a step that reads it whole.
func (d *Draft) record(s *slot) value.Value {
	buffer := d.w.Buffer()
	limit := d.limit
	d.limit = math.MaxInt // a later step may still make the field smaller
	d.spans = nil
	*buffer = d.appendRecord(*buffer, s)
	d.limit = limit
	return value.JSON(value.Finish(buffer))
}

// appendRecord writes an edited record, and stops early once the text is past the limit. Each field is written with a
// separator in front, and the first separator is then overwritten with the opening brace.
func (d *Draft) appendRecord(json []byte, s *slot) []byte {
	start := len(json)
	text := d.w.Encode(s.value)
	if len(text) > len("{}") {
		json = d.appendText(json, s, text)
	}
	limit := d.limit
	for _, field := range s.added {
		if field == nil || len(json) > limit {
			continue
		}
		json = field.label.Append(json)
		text, isText := field.value.PlainText()
		switch {
		case field.goesIfEmpty:
			json = d.appendUnlessEmpty(json, field, len(field.label.Text()))
		case field.isEdited || field.node != nil:
			json = d.appendField(json, field)
		case isText:
			json = lex.AppendQuoted(json, text) // the usual case, without the call in between
		default:
			json = field.value.AppendJSON(json)
		}
	}
	if len(json) == start {
		return append(json, "{}"...)
	}
	json[start] = '{'
	return append(json, '}')
}

// appendText writes the fields that a record had, with each untouched stretch as one copy.
func (d *Draft) appendText(json []byte, s *slot, text string) []byte {
	sortBySpan(s.changed)
	copied := uint32(0)
	for _, field := range s.changed {
		switch {
		case field.isCut:
			json = d.appendStretch(json, s, text[:separatorBefore(text, field.span.Start)], copied)
		case field.goesIfEmpty:
			json = d.appendStretch(json, s, text[:field.span.Start], copied)
			json = d.appendUnlessEmpty(json, field, int(field.span.Start-separatorBefore(text, field.span.Start)))
		case len(json) <= d.limit:
			json = d.appendStretch(json, s, text[:field.span.Start], copied)
			json = d.appendField(json, field)
		}
		copied = field.span.End
	}
	return d.appendStretch(json, s, text[:len(text)-1], copied)
}

// sortBySpan puts fields in the order of the text. For the usual few, an insertion sort is much quicker than SortFunc.
func sortBySpan(fields []*slot) {
	const few = 32
	if len(fields) > few {
		slices.SortFunc(fields, func(a, b *slot) int { return cmp.Compare(a.span.Start, b.span.Start) })
		return
	}
	for i := 1; i < len(fields); i++ {
		field, at := fields[i], i
		for ; at > 0 && fields[at-1].span.Start > field.span.Start; at-- {
			fields[at] = fields[at-1]
		}
		fields[at] = field
	}
}

// appendUnlessEmpty writes an edited record behind its label, or takes the label back if the record has no fields.
func (d *Draft) appendUnlessEmpty(json []byte, s *slot, labelSize int) []byte {
	start := len(json)
	json = d.appendRecord(json, s)
	if len(json)-start == len("{}") {
		return json[:start-labelSize]
	}
	return json
}

// separatorBefore gives the place of the comma or the brace before the key of a value.
func separatorBefore(text string, valueStart uint32) uint32 {
	// The key opens at the nearest quote before its closing one that is not escaped.
	i := valueStart - uint32(len(`"":`))
	for text[i] != '"' || text[i-1] == '\\' {
		i--
	}
	return i - 1
}

// appendStretch copies text[from:] of a record, and moves the spans that lie in it.
func (d *Draft) appendStretch(json []byte, s *slot, text string, from uint32) []byte {
	if s.isOriginal && s.node != nil && d.spans != nil {
		start, end := s.offset+from, s.offset+uint32(len(text))
		shift := uint32(len(json)) - start
		for i, span := range d.event.Spans {
			if span.Start > start && span.End <= end {
				d.spans[i] = scan.Span{Start: span.Start + shift, End: span.End + shift}
			}
		}
	}
	return append(json, text[from:]...)
}

// appendField writes a field's value, and sets its span and those inside it.
func (d *Draft) appendField(json []byte, s *slot) []byte {
	start := len(json)
	if s.isEdited {
		json = d.appendRecord(json, s)
	} else {
		json = s.value.AppendJSON(json)
	}
	if s.node == nil || d.spans == nil || len(json) > d.limit {
		return json
	}
	d.spans[s.node.Field] = scan.Span{Start: uint32(start), End: uint32(len(json))}
	isLocated := s.isEdited && (s.isOriginal || s.value == emptyRecord)
	if len(s.node.Children) > 0 && !isLocated {
		s.node.Locate(lex.View(json), start, d.spans)
	}
	return json
}
