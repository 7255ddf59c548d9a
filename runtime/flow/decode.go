package flow

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoding is one worker of a source. As a format.Output it routes each record, and runs its steps.
type decoding struct {
	worker *Worker
	intake *Intake
	// steps has, for each route, all that happens to an event: the tag, the parser and the pipeline.
	steps  []Step
	pieces []piece

	origin *event.Origin
	route  int
	event  event.Event
	// mark is where the Workspace goes back to after each record.
	mark      event.Mark
	discarded int
}

func newDecoding(w *Worker, in *Intake) *decoding {
	d := &decoding{worker: w, intake: in}
	routing, pipeline := in.source.Routing, in.source.Steps(w)
	byType := map[string]Step{"": pipeline}
	for _, route := range routing.Routes {
		if byType[route.SourceType] == nil {
			step := tagged(w, routing, route.SourceType, pipeline)
			if route.Parser != nil {
				// The parser can read the tag, and cannot lose it.
				step = tagged(w, routing, route.SourceType, route.Parser(w, step))
			}
			byType[route.SourceType] = step
		}
		d.steps = append(d.steps, byType[route.SourceType])
	}
	return d
}

func tagged(w *Worker, routing Routing, sourceType string, next Step) Step {
	tag := value.JSON(string(lex.AppendQuoted(nil, sourceType)))
	return func(e *event.Event) {
		if e.Get(routing.Tag) != tag {
			w.Edit(e).Put(routing.Tag, tag)
		}
		next(e)
	}
}

func (d *decoding) decode(chunk *batch, t ticket, origin *event.Origin, route int) {
	d.worker.begin(chunk, t)
	d.origin, d.route = origin, route
	for _, p := range d.pieces {
		if reason, isFragment := p.decoder.(format.Rejection); isFragment {
			d.worker.reject(origin, p.line, p.text, string(reason)) // no rule may take it
		} else {
			p.decoder.Decode(p.text, p.line, d)
		}
	}
	clear(d.pieces)
	d.intake.discarded.Add(d.discarded)
	d.discarded = 0
	d.worker.end().Settle()
}

func (d *decoding) Workspace() *event.Workspace { return &d.worker.Workspace }

func (d *decoding) Event() *event.Event { return &d.event }

func (d *decoding) Accept(raw string, line int64) {
	e := &d.event
	e.Raw, e.Origin, e.Line = raw, d.origin, line
	if d.route != Undecided {
		d.steps[d.route](e)
	} else if route := d.intake.source.Routing.ByContent(&d.worker.Context, e); !d.diverted(route, raw, line) {
		d.steps[route](e)
	}
	d.worker.Release(d.mark)
}

func (d *decoding) Reject(raw string, line int64, reason string) {
	if !d.rescued(raw, line) {
		d.worker.reject(d.origin, line, raw, reason)
	}
	d.worker.Release(d.mark)
}

// diverted handles a record whose route discards it, or reads it in another format.
func (d *decoding) diverted(index int, raw string, line int64) bool {
	switch route := &d.intake.source.Routing.Routes[index]; {
	case route.Discard:
		d.discarded++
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
	routing, e := &d.intake.source.Routing, &d.event
	d.worker.AdoptUnlocated(e, "{}")
	e.Raw, e.Origin, e.Line = raw, d.origin, line
	route := routing.ByContent(&d.worker.Context, e)
	if route == len(routing.Routes)-1 && routing.Routes[route].Discard {
		return false
	}
	return d.diverted(route, raw, line)
}
