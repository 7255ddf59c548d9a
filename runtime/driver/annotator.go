package driver

import "github.com/pipec-dev/pipec/runtime/event"

// Annotator adds what is known of an input, such as a log's pod, to each of the input's events. Every worker of a
// source has its own.
type Annotator interface {
	// Begin comes before an input's records, and with nil after them. It gives the JSON members, each after a comma,
	// that the container format adds to every event.
	Begin(origin *event.Origin) (members string)
	// OriginOf gives the Origin for one event of the input: the input's own, or a copy with more in its Meta.
	OriginOf(e *event.Event) *event.Origin
}
