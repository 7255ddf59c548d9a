package intake

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/routing"
)

func (d *decoding) runByContent(e *event.Event, raw string) {
	route := d.byContent(e)
	isDiverted := d.divert(route, raw, e.Line)
	if !isDiverted {
		d.run(route, e, raw)
	}
}

// byContent lets the rules look into a line of text too, if that is JSON.
func (d *decoding) byContent(e *event.Event) int {
	if d.isText {
		e = d.sniff(e)
	}
	return d.router.Resolve(d.router.ByContent(&d.worker.Context, e), d.label)
}

// sniff gives the event that a line of text would be as JSON, or an empty one.
func (d *decoding) sniff(line *event.Event) *event.Event {
	d.sniffed = *line
	e := &d.sniffed
	if d.intake.wrapsLines && !line.IsLine() {
		message, hasMessage := d.worker.Text(line.This().Field("message"))
		if hasMessage {
			e.Raw = message
		}
	}
	if strings.HasPrefix(e.Raw, "{") {
		if _, err := d.worker.Scan(e, e.Raw); err == nil {
			return e
		}
	}
	d.worker.AdoptUnlocated(e, "{}")
	return e
}

// divert handles a record whose route discards it, or reads it in another format. It reports whether it did.
func (d *decoding) divert(index int, raw string, line int64) bool {
	route := &d.router.Routes[index]
	switch {
	case route.Discard:
		d.discard(index, raw, line)
	case route.Format != nil:
		outer, header := d.mark, d.header
		d.header = ""
		d.route = index
		d.mark = d.worker.Mark()
		d.dated(route.Format).Decode(raw, line, d)
		d.header = header
		d.route = routing.Undecided
		d.mark = outer
	default:
		return false
	}
	return true
}

// rescue lets the rules see a record that the source's format could not read, since its text may belong
// to another format. The default never discards one: a rule might have taken it, had it been whole.
func (d *decoding) rescue(raw string, line int64) bool {
	if d.route != routing.Undecided || raw == "" || len(raw) > d.worker.Limits.EventSize {
		return false
	}
	e := &d.event
	d.worker.AdoptUnlocated(e, "{}")
	e.Raw = raw
	e.Origin = d.origin
	e.Line = line
	route := d.byContent(e)
	if route == d.router.Fallback && d.router.Routes[route].Discard {
		return false
	}
	return d.divert(route, raw, line)
}
