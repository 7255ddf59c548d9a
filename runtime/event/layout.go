package event

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// mostLaidFields bounds the fields in all the layouts of a Workspace, to about a megabyte.
const mostLaidFields = 16 << 10

// layout is a template for the events that have the same notes: their keys and punctuation, with a blank for each value.
type layout struct {
	// notes is the list of notes that it was made for, from notesAsText.
	notes  string
	blanks []value.Blank
	// end is the text after the last value.
	end   string
	spans []laidSpan
}

// laidSpan is the place in a layout of a field that the program reads, and so needs a span.
type laidSpan struct {
	node       *scan.Node
	start, end position
	// isValue says that the field is a blank, whose value must be searched for any fields inside it. Otherwise it is
	// a record of the layout, whose fields have laidSpans of their own.
	isValue bool
}

// position is a place in a filled layout: offset bytes after the end of the first so many values.
type position struct{ values, offset int }

// layoutOfNotes gives the layout for the current notes. If they are new and the cache is full, it moves the changes
// to the tree and gives nil.
func (d *Draft) layoutOfNotes() *layout {
	notes := notesAsText(d.notes)
	if d.recent == nil || d.recent.notes != notes {
		d.recent = d.layouts[notes]
	}
	if d.recent != nil {
		return d.recent
	}
	d.useTree()
	if d.w.laidFields >= mostLaidFields {
		return nil
	}
	l := &layout{notes: strings.Clone(notes)}
	l.addRecord(&d.root, d.cells)
	d.w.laidFields += 1 + len(d.notes)
	d.layouts[l.notes] = l
	return l
}

func (d *Draft) forgetLayouts() {
	clear(d.layouts)
	d.recent = nil
}

func (l *layout) here() position { return position{values: len(l.blanks), offset: len(l.end)} }

// indexOf gives where a position is in the text that was last written.
func (l *layout) indexOf(p position) int {
	if p.values == 0 {
		return p.offset
	}
	return l.blanks[p.values-1].End + p.offset
}

func (l *layout) addRecord(record *slot, cells []cell) {
	l.end += "{"
	separator := ""
	for _, field := range record.added {
		if field != nil {
			l.end += separator + field.label.Text()[len(","):]
			l.addField(field, cells)
			separator = ","
		}
	}
	l.end += "}"
}

func (l *layout) addField(s *slot, cells []cell) {
	start := l.here()
	if s.isEdited {
		l.addRecord(s, cells)
	} else {
		l.blanks = append(l.blanks, value.NewBlank(l.end, &cells[s.number].value))
		l.end = ""
	}
	if s.node != nil {
		l.spans = append(l.spans, laidSpan{node: s.node, start: start, end: l.here(), isValue: !s.isEdited})
	}
}

// appendLaidOut writes the noted values, and stops early once the text is past the limit.
func (d *Draft) appendLaidOut(json []byte, l *layout) []byte {
	json = value.AppendFilled(json, l.blanks, d.limit)
	if len(json) > d.limit {
		return json
	}
	json = append(json, l.end...)
	for _, span := range l.spans {
		start, end := l.indexOf(span.start), l.indexOf(span.end)
		d.spans[span.node.Field] = scan.Span{Start: uint32(start), End: uint32(end)}
		if span.isValue && len(span.node.Children) > 0 {
			span.node.Locate(lex.View(json), start, d.spans)
		}
	}
	return json
}
