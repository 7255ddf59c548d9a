// Package event is the one representation that every format writes and every step reads.
package event

import (
	"slices"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Event is a JSON object that is valid UTF-8, compact and free of repeated keys, with the places of the
// fields that the program reads. Its bytes are shared and never change: an edit points the Event at new
// ones, so a copy of an Event is an independent event.
type Event struct {
	JSON  string
	Spans []scan.Span
	// Raw is the record as it arrived, but for what is redacted; empty for an event that the program made.
	Raw    string
	Origin *Origin
	// Line is where the record starts in its origin, from 1; 0 if it has none.
	Line int64
	// Shift is how far the record is from its Origin's Start, if that has an Input.
	Shift uint32
	// Type is the source type that the record came in as. Steps do not change it.
	Type TypeNumber

	// These say which parts lie in a Workspace, and must be copied to outlive the step.
	ownJSON, ownSpans, ownRaw bool
}

// Origin is a file, an object, a request or a message.
type Origin struct {
	// Source names the component that the events came from.
	Source string
	// Place tells a person where to look, as a JSON object; it is empty for stdin. Offset is a record's
	// in its partition, if HasOffset.
	Place     string
	Offset    int64
	HasOffset bool
	// Meta is $meta: the driver's fields, as a record that outlives every batch.
	Meta value.Value
	// Resumes says that after a restart the source goes on from what was acknowledged. Input that
	// restarts from its beginning must not be checkpointed downstream.
	Resumes bool
	// Input, if not nil, is what the records are read from, and Start the place there of the first.
	Input *Input
	Start int64
	// Receipt, if not nil, counts what becomes of a request.
	Receipt *Receipt
}

// Clone gives a copy that keeps nothing else of its batch alive.
func (o Origin) Clone() *Origin {
	o.Receipt = nil
	if o.Meta.Exists() {
		o.Meta = value.JSON(string(o.Meta.AppendJSON(nil)))
	}
	return &o
}

// Receipt counts a request's records. It is complete when the request is acknowledged.
type Receipt struct {
	Decoded, Undecodable, DeadLetters atomic.Int64
	// Refused says that a dead letter could not be stored, so that the sender must be told to try again.
	Refused atomic.Bool
}

// Object gives a JSON object from keys and texts in turn, for a Place or a Meta.
func Object(keysAndTexts ...string) string {
	json := []byte{'{'}
	for pair := range slices.Chunk(keysAndTexts, 2) {
		json = lex.AppendQuoted(append(lex.AppendQuoted(lex.Separate(json), pair[0]), ':'), pair[1])
	}
	return lex.View(append(json, '}'))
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

// SourceName gives the component that the event came from.
func (e *Event) SourceName() value.Value { return value.String(e.Origin.Source) }

// Payload gives $raw.
func (e *Event) Payload() value.Value {
	if e.Raw == "" {
		return value.Null()
	}
	return value.String(e.Raw)
}

// SetRaw gives the event a record that lives as long as its batch.
func (e *Event) SetRaw(raw string) {
	e.Raw = raw
	e.ownRaw = false
}

// ReplaceRaw is SetRaw for a record that lies in a Workspace.
func (e *Event) ReplaceRaw(raw string) {
	e.Raw = raw
	e.ownRaw = true
}

// IsVerbatim reports whether the event's JSON is still the very text that was scanned.
func (e *Event) IsVerbatim() bool { return !e.ownJSON }
