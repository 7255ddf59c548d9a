package event

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Workspace is one goroutine's memory for the current event. It is reused for the next, so it stays in
// the processor's cache and nothing is allocated.
type Workspace struct {
	value.Context
	Table *scan.Table
	// Annex is JSON text that the container format appends to each event, such as `,"kubernetes":{…}`.
	Annex string

	spans   []scan.Span
	scanner *scan.Scanner
	// drafts has the Drafts that have held an event since the last Shrink.
	drafts []*Draft
	// laidFields is about how many fields the layouts of its Drafts have.
	laidFields int
	// line and lineTag are the text and the source_type of the current event, if it IsLine.
	line      string
	lineTag   value.Value
	lineDraft *Draft
}

// Mark is how much of a Workspace is in use.
type Mark struct {
	buffers value.Mark
	spans   int
}

// Mark notes how much is in use.
func (w *Workspace) Mark() Mark { return Mark{w.Context.Mark(), len(w.spans)} }

// Release ends the life of the events and values made since the mark.
func (w *Workspace) Release(mark Mark) {
	w.Context.Release(mark.buffers)
	w.spans = w.spans[:mark.spans]
}

// Shrink drops all pointers into past events, and frees the buffers that an unusually large event has grown.
func (w *Workspace) Shrink() {
	w.Context.Shrink()
	for _, d := range w.drafts {
		d.forget()
	}
	w.drafts = w.drafts[:0]
	w.line = ""
}

// takeSpans gives room for one event's spans. It is not cleared.
func (w *Workspace) takeSpans() []scan.Span {
	start := len(w.spans)
	end := start + w.Table.Len()
	if end > cap(w.spans) {
		w.spans = make([]scan.Span, start, 2*end) // live events keep the old array
	}
	w.spans = w.spans[:end]
	return w.spans[start:end:end]
}

func (w *Workspace) newSpans(e *Event) {
	e.Spans = w.takeSpans()
	e.ownSpans = true
}

// Scan makes e the JSON value at the start of text, and gives its length there. The text must live as
// long as the batch. The caller checks that the value is an object.
func (w *Workspace) Scan(e *Event, text string) (int, error) {
	if w.scanner == nil {
		w.scanner = scan.NewScanner(w.Table, w.Limits.Depth)
	}
	w.newSpans(e)
	end, quirks, err := w.scanner.Scan(text, e.Spans)
	e.JSON = text[:end]
	e.ownJSON = false
	if quirks != 0 {
		tidy := w.Buffer()
		*tidy = w.scanner.Tidy(*tidy, text[:end], quirks, e.Spans)
		e.JSON = lex.View(*tidy)
		e.ownJSON = true
	}
	return end, err
}

// Resume is Scan for an object that has been scanned elsewhere.
func (w *Workspace) Resume(e *Event, json string, spans []scan.Span) {
	w.newSpans(e)
	copy(e.Spans, spans)
	e.JSON = json
	e.ownJSON = false
}

// Adopt makes e an object that the program has built, and so is known to be in an event's form.
func (w *Workspace) Adopt(e *Event, json string) {
	w.AdoptUnlocated(e, json)
	if len(e.Spans) > 0 {
		w.Table.Root.Locate(json, 0, e.Spans)
	}
}

// AdoptUnlocated is Adopt for a caller that knows where the fields are, and fills e.Spans itself.
func (w *Workspace) AdoptUnlocated(e *Event, json string) {
	w.newSpans(e)
	clear(e.Spans)
	e.JSON = json
	e.ownJSON = true
}

// Field gives a top-level field, by its span if the program has one for it.
func (w *Workspace) Field(e *Event, name string) value.Value {
	if node := w.Table.Root.Child(name); node != nil {
		return e.Get(node.Field)
	}
	return e.This().Field(name)
}
