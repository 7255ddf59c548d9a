package spool

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// stored is the format of an event that the program itself has written.
type stored struct{}

func (stored) NewFramer(w *event.Workspace) format.Framer { return format.NewLineFramer(w, stored{}) }

func (stored) Decode(json string, line int64, out format.Output) {
	// A scan is the fastest way to the spans, but edits may have made the event deeper than its limit.
	_, err := out.Workspace().Scan(out.Event(), json)
	if err != nil {
		out.Workspace().Adopt(out.Event(), json)
	}
	out.Accept(json, line)
}
