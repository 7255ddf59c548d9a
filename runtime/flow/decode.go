package flow

import (
	"cmp"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoding is one worker of a source. As a format.Output it routes each record, and runs its steps.
type decoding struct {
	worker *Worker
	intake *Intake
	// steps has, for each route, all that happens to an event: the tag, the parser and the pipeline.
	steps  []Step
	pieces []piece

	// These describe the input in hand. isText says that its events only wrap its lines.
	origin     *event.Origin
	route      int
	isText     bool
	label, raw string

	event, sniffed event.Event
	// lastLabel and lastTag spare most look-ups of a label.
	lastLabel string
	lastTag   value.Value
	// mark is where the Workspace goes back to after each record.
	mark      event.Mark
	discarded int
}

func newDecoding(w *Worker, in *Intake) *decoding {
	d := &decoding{worker: w, intake: in, lastTag: unknownTag}
	routes, pipeline := in.routes, in.source.Steps(w)
	byType := map[string]Step{"": pipeline}
	for _, route := range routes.Routes {
		if tag := tagOf(route.SourceType); byType[route.SourceType] == nil {
			step := d.tagged(&tag, pipeline)
			if route.Parser != nil {
				// The parser can read the tag, and cannot lose it.
				step = d.tagged(&tag, route.Parser(w, step))
			}
			byType[route.SourceType] = step
		}
		d.steps = append(d.steps, byType[route.SourceType])
	}
	if routes.Routes[routes.fallback].KeepsLabel {
		d.steps[routes.fallback] = d.labelled(d.tagged(&d.lastTag, pipeline))
	}
	return d
}

func (d *decoding) tagged(tag *value.Value, next Step) Step {
	w, field := d.worker, d.intake.routes.Tag
	return func(e *event.Event) {
		if e.Get(field) != *tag {
			w.Edit(e).Put(field, *tag)
		}
		next(e)
	}
}

func (d *decoding) labelled(next Step) Step {
	return func(e *event.Event) {
		if d.label != d.lastLabel {
			d.lastLabel, d.lastTag = strings.Clone(d.label), d.intake.routes.tag(d.label)
		}
		next(e)
	}
}

func (d *decoding) decode(chunk *batch, t ticket) {
	d.worker.begin(chunk, t)
	for _, p := range d.pieces {
		if reason, isFragment := p.decoder.(format.Rejection); isFragment {
			d.worker.reject(d.origin, p.line, p.text, string(reason)) // no rule may take it
		} else {
			p.decoder.Decode(p.text, p.line, d)
		}
	}
	clear(d.pieces)
	d.finish()
}

func (d *decoding) finish() {
	d.intake.discarded.Add(d.discarded)
	d.discarded = 0
	d.worker.end().Settle()
}

func (d *decoding) Workspace() *event.Workspace { return &d.worker.Workspace }

func (d *decoding) Event() *event.Event { return &d.event }

func (d *decoding) Accept(raw string, line int64) {
	e := &d.event
	e.Raw, e.Origin, e.Line = cmp.Or(d.raw, raw), d.origin, line
	if d.route != Undecided {
		d.run(d.route, e)
	} else if route := d.byContent(e); !d.diverted(route, raw, line) {
		d.run(route, e)
	}
	d.worker.Release(d.mark)
}

func (d *decoding) run(route int, e *event.Event) {
	if receipt := d.origin.Receipt; receipt != nil {
		receipt.Decoded.Add(1)
	}
	d.steps[route](e)
}

// byContent lets the rules look into a line of text too, if that is JSON.
func (d *decoding) byContent(e *event.Event) int {
	if d.isText {
		d.sniffed, e = *e, &d.sniffed
		if !strings.HasPrefix(e.Raw, "{") {
			d.worker.AdoptUnlocated(e, "{}")
		} else if _, err := d.worker.Scan(e, e.Raw); err != nil {
			d.worker.AdoptUnlocated(e, "{}")
		}
	}
	return d.intake.routes.resolve(d.intake.routes.ByContent(&d.worker.Context, e), d.label)
}

func (d *decoding) Reject(raw string, line int64, reason string) {
	if !d.rescued(raw, line) {
		if receipt := d.origin.Receipt; receipt != nil {
			receipt.Undecodable.Add(1)
		}
		d.worker.reject(d.origin, line, raw, reason)
	}
	d.worker.Release(d.mark)
}

// diverted handles a record whose route discards it, or reads it in another format.
func (d *decoding) diverted(index int, raw string, line int64) bool {
	switch route := &d.intake.routes.Routes[index]; {
	case route.Discard:
		if d.discarded++; d.origin.Receipt != nil {
			d.origin.Receipt.Decoded.Add(1)
		}
	case route.Format != nil:
		mark := d.mark
		d.route, d.mark = index, d.worker.Mark()
		route.Format.Decode(raw, line, d)
		d.route, d.mark = Undecided, mark
	default:
		return false
	}
	return true
}

// rescued lets the rules see a record that the source's format could not read, since its text may belong
// to another format. The default never discards one: a rule might have taken it, had it been whole.
func (d *decoding) rescued(raw string, line int64) bool {
	if d.route != Undecided || raw == "" || len(raw) > d.worker.Limits.EventSize {
		return false
	}
	routes, e := d.intake.routes, &d.event
	d.worker.AdoptUnlocated(e, "{}")
	e.Raw, e.Origin, e.Line = raw, d.origin, line
	route := d.byContent(e)
	if route == routes.fallback && routes.Routes[route].Discard {
		return false
	}
	return d.diverted(route, raw, line)
}
