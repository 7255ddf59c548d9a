package intake

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/routing"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// routeStep gives the step for a route with a source type: it sets source_type, runs any parser, and calls next.
func (d *decoding) routeStep(route routing.Route, next flow.Step) flow.Step {
	tag := routing.TagOf(route.SourceType)
	step := d.tagged(&tag, next)
	if route.Parser == nil {
		return step
	}
	if route.MovesTag {
		step = next
	}
	if route.MovesSomeTags {
		step = d.unlessOCSF(step, next)
	}
	// source_type is set before the parser, which may read it, and again after it, since the parser may have dropped it.
	return d.tagged(&tag, d.writingLines(route.Parser(d.worker, d.afterParser(step)), route.TakesLines))
}

// unlessOCSF gives a step that calls next for the events that an ocsf step has made, and tagged for all others. OCSF
// has no attribute source_type, so the ocsf step has moved it into unmapped.
func (d *decoding) unlessOCSF(tagged, next flow.Step) flow.Step {
	w := d.worker
	return func(e *event.Event) {
		isOCSF := !e.IsLine() && !e.Get(d.router.Tag).Exists() &&
			w.Field(e, "class_uid").Exists() && w.Field(e, "unmapped").Field("source_type").Exists()
		if isOCSF {
			next(e)
		} else {
			tagged(e)
		}
	}
}

// writingLines wraps a step that cannot work on a plain line of text, so that it gets {"message": line} as JSON.
func (d *decoding) writingLines(step flow.Step, takesLines bool) flow.Step {
	if takesLines {
		return step
	}
	w := d.worker
	return func(e *event.Event) {
		if e.IsLine() {
			w.WriteLine(e)
		}
		step(e)
	}
}

// pipelineStep makes the steps that follow the parsers. They run on the source's worker, but are counted in the metrics
// of their pipeline.
func (d *decoding) pipelineStep() flow.Step {
	w, source := d.worker, d.intake.component
	if d.pipeline == nil {
		return d.intake.source.Steps(w)
	}
	source.Precede(d.pipeline)
	d.pipeline.Decodes = true
	w.Component = d.pipeline
	step := d.intake.source.Steps(w)
	w.Component = source
	return func(e *event.Event) {
		before := w.Outcomes
		d.passed.Received++
		d.bytes += int64(w.Size(e))
		w.Component = d.pipeline
		step(e)
		w.Component = source
		d.passed.Account(w.Outcomes - before)
		w.Outcomes = before + 1
	}
}

// tagged gives a step that sets the field source_type to the current value of *tag, and calls next.
func (d *decoding) tagged(tag *value.Value, next flow.Step) flow.Step {
	w, field := d.worker, d.router.Tag
	const tagSlot event.Slot = 0
	draft := w.NewUnlimitedDraft([]scan.Path{{"source_type"}})
	return func(e *event.Event) {
		switch {
		case e.IsLine():
			w.TagLine(*tag)
		case !e.Get(field).Exists():
			w.AddTag(e, field, *tag)
		case e.Get(field) != *tag:
			draft.Begin(e)
			draft.Put(tagSlot, *tag)
			draft.Write()
		}
		next(e)
	}
}

// labelled gives a step that notes the source type for the sender's label in the worker's entry, and calls next. admit has
// already put that type into d.lastTag.
func (d *decoding) labelled(next flow.Step) flow.Step {
	return func(e *event.Event) {
		d.worker.Entry().Tag = d.worker.Encode(d.lastTag)
		next(e)
	}
}
