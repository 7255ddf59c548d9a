package event

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// List collects events, and stores the parts of them that would otherwise die with their Workspace.
type List struct {
	Events []Event
	// Bytes is the length of their JSON.
	Bytes int
	text  []byte
	spans []scan.Span
}

// Add appends an event. What it shares with the batch that it came in stays shared.
func (l *List) Add(e *Event) {
	l.Events, l.Bytes = append(l.Events, *e), l.Bytes+len(e.JSON)
	added := &l.Events[len(l.Events)-1]
	if e.ownJSON {
		added.JSON, added.ownJSON = l.store(e.JSON), false
	}
	if e.ownSpans {
		start := len(l.spans)
		l.spans = append(l.spans, e.Spans...)
		added.Spans, added.ownSpans = l.spans[start:], false
	}
}

// AddCopy appends an event that shares nothing with the batch that it came in.
func (l *List) AddCopy(e Event) {
	e.Raw, e.ownJSON, e.ownSpans = l.store(e.Raw), true, true
	l.Add(&e)
}

func (l *List) store(text string) string {
	start := len(l.text)
	l.text = append(l.text, text...)
	return lex.View(l.text[start:])
}

// Size is how many bytes the list has stored.
func (l *List) Size() int {
	return len(l.text) + len(l.spans)*int(unsafe.Sizeof(scan.Span{})) + len(l.Events)*int(unsafe.Sizeof(Event{}))
}

// Reset empties the list for reuse, and gives the bytes that its events had.
func (l *List) Reset() []byte {
	text := l.text
	clear(l.Events)
	l.Events, l.Bytes, l.text, l.spans = l.Events[:0], 0, l.text[:0], l.spans[:0]
	return text
}
