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
	// outgrown is the size of the earlier arrays of text and spans, which the first events still point into.
	outgrown int
}

const (
	spanSize  = int(unsafe.Sizeof(scan.Span{}))
	eventSize = int(unsafe.Sizeof(Event{}))
)

// Add appends an event. What it shares with the batch that it came in stays shared.
func (l *List) Add(e *Event) {
	l.Events = append(l.Events, *e)
	l.Bytes += len(e.JSON)
	added := &l.Events[len(l.Events)-1]
	if e.ownJSON {
		added.JSON = l.Store(e.JSON)
		added.ownJSON = false
	}
	if e.ownRaw {
		added.Raw = l.Store(e.Raw)
		added.ownRaw = false
	}
	if e.ownSpans {
		added.Spans = l.storeSpans(e.Spans)
		added.ownSpans = false
	}
}

// AddCopy appends an event that shares nothing with the batch that it came in.
func (l *List) AddCopy(e Event) {
	e.ownRaw = true
	e.ownJSON = true
	e.ownSpans = true
	l.Add(&e)
}

// Store gives a copy of a text that lives as long as the events.
func (l *List) Store(text string) string {
	if len(l.text)+len(text) > cap(l.text) {
		l.outgrown += cap(l.text)
		l.text = make([]byte, 0, max(2*cap(l.text), len(text)))
	}
	start := len(l.text)
	l.text = append(l.text, text...)
	return lex.View(l.text[start:])
}

func (l *List) storeSpans(spans []scan.Span) []scan.Span {
	if len(l.spans)+len(spans) > cap(l.spans) {
		l.outgrown += cap(l.spans) * spanSize
		l.spans = make([]scan.Span, 0, max(2*cap(l.spans), len(spans)))
	}
	start := len(l.spans)
	l.spans = append(l.spans, spans...)
	return l.spans[start:]
}

// Size is about how many bytes the list has stored.
func (l *List) Size() int {
	return l.outgrown + len(l.text) + len(l.spans)*spanSize + len(l.Events)*eventSize
}

// Footprint is how much memory the list holds, used or not.
func (l *List) Footprint() int {
	return l.outgrown + cap(l.text) + cap(l.spans)*spanSize + cap(l.Events)*eventSize
}

// Reset empties the list for reuse. It gives the text that is now free, for the race build to poison.
func (l *List) Reset() []byte {
	text := l.text
	clear(l.Events)
	*l = List{Events: l.Events[:0], text: l.text[:0], spans: l.spans[:0]}
	return text
}
