package intake

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/routing"
)

// runByContent routes an event by its content, and runs it.
func (d *decoding) runByContent(e *event.Event, raw string) {
	route := d.byContent(e)
	isDiverted := d.divert(route, raw, e.Line)
	if !isDiverted {
		d.run(route, e, raw)
	}
}

// byContent gives the route that the rules choose from an event's content. For a line of text that holds a JSON object,
// the rules see that object.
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
		_, err := d.worker.Scan(e, e.Raw)
		if err == nil {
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

// rescue offers a record that the source's format could not read to the routing rules, since it may be in the format of
// a parser. It reports whether a route has taken the record. A default that discards does not count, since a rule might
// have matched if the record were undamaged.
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
