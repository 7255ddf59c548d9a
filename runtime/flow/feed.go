package flow

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/event"
)

// Feed sends events that a component makes itself, such as summaries. One goroutine may use it at a time.
type Feed struct {
	worker *Worker
	outlet *Outlet
	origin event.Origin
}

// Feed connects a component to a target, which stays open until the Feed is closed.
func (c *Component) Feed(target Target) *Feed {
	w := c.graph.newWorker(c, c.graph.deadLetters)
	return &Feed{worker: w, outlet: w.Outlet(target), origin: event.Origin{Source: c.Name}}
}

// Send passes on JSON objects that are in an event's form, and settles ack once all are delivered. It
// copies each before it asks for the next. resumes is their event.Origin.Resumes.
func (f *Feed) Send(objects iter.Seq[string], resumes bool, ack *Ack) {
	f.run(objects, resumes, ack, f.outlet.Send)
}

// Reject is Send for objects that become dead letters, for this reason.
func (f *Feed) Reject(objects iter.Seq[string], reason string, ack *Ack) {
	f.run(objects, false, ack, func(e *event.Event) { f.worker.Reject(e, reason) })
}

func (f *Feed) run(objects iter.Seq[string], resumes bool, ack *Ack, step Step) {
	w, root, origin := f.worker, newBatch(nil, nil), f.origin
	root.ack, origin.Resumes = ack, resumes
	w.begin(root, ticket{})
	var e event.Event
	for json := range objects {
		e = event.Event{Origin: &origin}
		w.Adopt(&e, json)
		step(&e)
		w.tally.created++
		w.Release(event.Mark{})
	}
	w.end().Settle()
}

// Close says that nothing follows.
func (f *Feed) Close() { f.worker.close() }
