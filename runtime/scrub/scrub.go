// Package scrub keeps what a spec removes from its events out of their other copies: dead letters, $raw and $meta.
package scrub

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Redaction is a redact step. It is an interface so that a program without one needs no regular expressions.
type Redaction interface {
	// Event, Raw and Meta each give some JSON without the matches: that of an event, of a record as it arrived, or of a $meta.
	Event(w *event.Workspace, json string) string
	Raw(w *event.Workspace, json string) string
	Meta(w *event.Workspace, json string) string
}

// Rules say how to scrub the dead letters of the events that enter at one place. Nil Rules change nothing.
type Rules struct {
	// Only, if not nil, has the fields that may stay. Without, if not nil, has those that must go.
	Only, Without *value.Selection
	// Overwritten, if not nil, has the fields that the steps replace or mask. Their old values must go too.
	Overwritten *value.Selection
	Redactions  []Redaction
	// Withholds says that the record is not fit for the dead letters' sink even then.
	Withholds bool
}

// applyTo reports whether an event must be scrubbed. Most records lack the Overwritten fields, so those alone do not
// keep a letter from showing its record exactly as it arrived.
func (r *Rules) applyTo(w *event.Workspace, json string) bool {
	if r == nil {
		return false
	}
	return r.Only != nil || r.Without != nil || len(r.Redactions) > 0 || r.remove(w, json) != json
}

// redact gives an event's JSON without the matches of the redactions.
func (r *Rules) redact(w *event.Workspace, json string) string {
	for _, redaction := range r.Redactions {
		json = redaction.Event(w, json)
	}
	return json
}

// remove gives an event's JSON without the fields that the rules remove.
func (r *Rules) remove(w *event.Workspace, json string) string {
	record := value.JSON(json)
	if r.Only != nil {
		record = w.Only(record, r.Only)
	}
	if r.Without != nil {
		record = w.Without(record, r.Without)
	}
	if r.Overwritten != nil {
		record = w.Without(record, r.Overwritten)
	}
	return w.Encode(record)
}
