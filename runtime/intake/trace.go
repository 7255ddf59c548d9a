package intake

import (
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

// traced wraps a route's steps, so that a driver.Tracing hears of each event's route first. For any other driver it
// gives the steps as they are.
func (in *intake) traced(route int, steps flow.Step) flow.Step {
	tracing, isTracing := in.source.Driver.(driver.Tracing)
	if !isTracing {
		return steps
	}
	return func(e *event.Event) {
		tracing.Routed(e, in.describeRoute(route))
		steps(e)
	}
}

// withheldRecord stands in a tap for a record that scrubbing cannot make safe.
const withheldRecord = `{"raw_withheld":true}`

// offerToTaps shows the source's taps a record as it was decoded, before its tag and its parser, and scrubbed as its dead
// letter would be. It works on a copy, so that a line stays unwritten for the steps.
func (d *decoding) offerToTaps(route int, e event.Event) {
	source := d.intake.component
	if !source.IsSource {
		return
	}
	defer d.worker.Release(d.worker.Mark())
	d.worker.WriteLine(&e)
	entry := scrub.Entry{JSON: e.JSON, Rules: d.entrances[route].rules}
	record := entry.Record(&d.worker.Workspace)
	shown := event.Event{JSON: record.Text}
	if record.IsWithheld {
		shown.JSON = withheldRecord
	}
	source.OfferToTaps([]event.Event{shown})
}

// traceDiscard tells a driver.Tracing of input that a route discards.
func (in *intake) traceDiscard(route int, origin *event.Origin, raw string, line int64) {
	tracing, isTracing := in.source.Driver.(driver.Tracing)
	if isTracing {
		tracing.Routed(&event.Event{Origin: origin, Raw: raw, Line: line}, in.describeRoute(route))
	}
}

func (in *intake) describeRoute(index int) driver.Route {
	route := &in.router.Routes[index]
	return driver.Route{Rule: min(index, in.router.Fallback), SourceType: route.SourceType, IsDiscarded: route.Discard}
}
