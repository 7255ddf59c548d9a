package trial

import (
	"encoding/json"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Note says that an event has come to a place. A Case that Traces prints each on a line of stdout, as {"note": …}.
//
// The event carries the ID of its last Note in the Offset of its Origin, which a trial does not otherwise use. So each
// copy of the event, each Output and each dead letter can be traced back to that Note.
type Note struct {
	// ID counts from 1. Previous is the ID of the event's last Note, or 0 for a new record and for a summary.
	ID       int64 `json:"id"`
	Previous int64 `json:"previous,omitempty"`
	// Arrival is set in the first Note of a record, which has none of the fields below.
	Arrival *Arrival `json:"arrival,omitempty"`

	// Probe is the number of the probe, and Values has the JSON of the fields that it prints besides the event. An
	// absent field is "".
	Probe  int             `json:"probe,omitempty"`
	Event  json.RawMessage `json:"event,omitempty"`
	Values []string        `json:"values,omitempty"`
}

// Arrival is a record as the routing saw it.
type Arrival struct {
	driver.Route
	// Source is the component's name, such as "sources.in".
	Source string
	Line   int64
	Raw    string
	Meta   json.RawMessage `json:",omitempty"`
}

var _ driver.Tracing = Source("")

// Routed implements driver.Tracing.
func (Source) Routed(e *event.Event, route driver.Route) {
	if !isTracing() {
		return
	}
	arrival := &Arrival{Route: route, Source: e.Origin.Source, Line: e.Line, Raw: e.Raw}
	if e.Origin.Meta.Exists() {
		arrival.Meta = e.Origin.Meta.AppendJSON(nil)
	}
	printNote(e, Note{Arrival: arrival})
}

// Probe is the code of a model.Probe.
func Probe(number int, e *event.Event, values ...value.Value) {
	if !isTracing() {
		return
	}
	note := Note{Previous: e.Origin.Offset, Probe: number, Event: json.RawMessage(e.JSON), Values: make([]string, len(values))}
	for i, v := range values {
		if v.Exists() {
			note.Values[i] = string(v.AppendJSON(nil))
		}
	}
	printNote(e, note)
}

func isTracing() bool {
	c, _ := current() // Open has reported any error
	return c.Traces
}

var lastNote atomic.Int64

// printNote gives a note the next ID, stores that ID in the event's origin, and prints the note.
func printNote(e *event.Event, note Note) {
	note.ID = lastNote.Add(1)
	origin := *e.Origin
	origin.Offset = note.ID
	origin.HasOffset = true
	e.Origin = &origin

	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]Note{"note": note})
	if err != nil {
		slog.Error("cannot write the trace", "error", err)
	}
}
