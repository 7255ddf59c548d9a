// Package event is the one representation that every format writes and every step reads.
package event

import (
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Event is a JSON object that is valid UTF-8, compact and free of repeated keys, with the places of the
// fields that the program reads. Its bytes are shared and never change: an edit points the Event at new
// ones, so a copy of an Event is an independent event.
type Event struct {
	JSON  string
	Spans []scan.Span
	// Raw is the record as it arrived; empty for an event that the program made.
	Raw    string
	Origin *Origin
	// Line is where the record starts in its origin, from 1; 0 if it has none.
	Line int64

	// These say which parts lie in a Workspace, and must be copied to outlive the step.
	ownJSON, ownSpans bool
}

// Origin is a file, an object, a request or a message.
type Origin struct {
	// Source names the component that the events came from.
	Source string
	// Path tells a person where to look; empty for stdin.
	Path string
	// Meta is $meta: the driver's fields, as a record that outlives every batch.
	Meta value.Value
	// Resumes says that after a restart the source goes on from what was acknowledged. Input that
	// restarts from its beginning must not be checkpointed downstream.
	Resumes bool
}

// Get gives a field's value.
func (e *Event) Get(field scan.Field) value.Value {
	span := e.Spans[field]
	return value.JSON(e.JSON[span.Start:span.End])
}

// This gives the whole event as a record.
func (e *Event) This() value.Value { return value.JSON(e.JSON) }

// Meta gives $meta.
func (e *Event) Meta() value.Value { return e.Origin.Meta }

// Payload gives $raw.
func (e *Event) Payload() value.Value {
	if e.Raw == "" {
		return value.Null()
	}
	return value.String(e.Raw)
}

// IsVerbatim reports whether the event's JSON is still the very text that was scanned.
func (e *Event) IsVerbatim() bool { return !e.ownJSON }
