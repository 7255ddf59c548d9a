package driver

import "github.com/pipec-dev/pipec/runtime/event"

// Tracing is a Source that is told what the routing does with each of its records.
type Tracing interface {
	Source
	// Routed runs before a record's first step, on any worker. It may read only the event's Raw, Origin and Line, and
	// may give it another Origin. If a whole stream is discarded by its name, the event has just an Origin.
	Routed(e *event.Event, route Route)
}

// Route is what the routing has decided for a record.
type Route struct {
	// Rule is the index of the rule. The default, and the sender's label, come after the last rule.
	Rule int
	// SourceType is empty for a record that is discarded, keeps its sender's label or gets no type.
	SourceType  string
	IsDiscarded bool
}
