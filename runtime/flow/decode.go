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
	mark event.Mark
	// tally and bytes are the source's, passed those of its pipeline, and matches those of its routes.
	tally, passed tally
	bytes         int64
	matches       []int64
}

func newDecoding(w *Worker, in *Intake) *decoding {
	d := &decoding{worker: w, intake: in, lastTag: unknownTag}
	routes, pipeline := in.routes, d.pipeline()
	d.matches = make([]int64, len(routes.Routes))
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

// pipeline makes the steps after the parsers, which count as another component's.
func (d *decoding) pipeline() Step {
	w, source := d.worker, d.intake.component
	if d.intake.source.Pipeline == "" {
		return d.intake.source.Steps(w)
	}
	c := source.graph.Component(d.intake.source.Pipeline)
	w.Component, source.next, c.runsInSource = c, []*Component{c}, true
	step := d.intake.source.Steps(w)
	w.Component = source
	return func(e *event.Event) {
		before := w.outcomes
		w.Component, d.passed.received, d.bytes = c, d.passed.received+1, d.bytes+int64(len(e.JSON))
		step(e)
		d.passed.account(w.outcomes - before)
		w.Component, w.outcomes = source, before+1
	}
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
			d.refuse(p.line, p.text, string(reason)) // no rule may take it
		} else {
			p.decoder.Decode(p.text, p.line, d)
		}
	}
	clear(d.pieces)
	d.finish()
}

func (d *decoding) finish() {
	source := d.intake.component
	if d.intake.source.Spooled {
		d.tally.received = 0 // they were counted on their way to the disk
	}
	if d.intake.source.Pipeline != "" {
		d.tally.sent = d.passed.received
		d.passed.addTo(source.next[0])
		source.sentBytes.Add(d.bytes)
	}
	d.tally.addTo(source)
	for route, count := range d.matches {
		if count > 0 {
			d.intake.routes.matches[route].Add(count)
		}
	}
	clear(d.matches)
	d.bytes = 0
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
	before := d.worker.outcomes
	d.count(route)
	d.steps[route](e)
	d.tally.account(d.worker.outcomes - before)
}

func (d *decoding) count(route int) {
	d.tally.received++
	if d.matches[route]++; d.origin.Receipt != nil {
		d.origin.Receipt.Decoded.Add(1)
	}
}

func (d *decoding) discard(route int) {
	d.count(route)
	d.tally.filtered++
}

// refuse makes a dead letter of what is no event.
func (d *decoding) refuse(line int64, raw, reason string) {
	if d.tally.received++; d.origin.Receipt != nil {
		d.origin.Receipt.Undecodable.Add(1)
	}
	d.worker.reject(d.origin, line, raw, reason)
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
		d.refuse(line, raw, reason)
	}
	d.worker.Release(d.mark)
}

// diverted handles a record whose route discards it, or reads it in another format.
func (d *decoding) diverted(index int, raw string, line int64) bool {
	switch route := &d.intake.routes.Routes[index]; {
	case route.Discard:
		d.discard(index)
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
