package flow

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// Feed sends events that a component makes itself, such as summaries. One goroutine may use it at a time.
type Feed struct {
	worker  *Worker
	outlet  *Outlet
	lineage batch.Lineage
}

// Feed connects a component to a target, which stays open until the Feed is closed.
func (c *Component) Feed(target Target) *Feed {
	w := c.NewWorker()
	return &Feed{worker: w, outlet: w.Outlet(target), lineage: batch.Lineage{Account: c.Graph.Memory.Aside()}}
}

// Send passes on JSON objects that are in an event's form, and settles delivered once all are. It copies
// each before it asks for the next. resumes is their event.Origin.Resumes.
func (f *Feed) Send(objects iter.Seq[string], resumes bool, delivered *ack.Ack) {
	f.run(objects, resumes, delivered, f.outlet.Send)
}

// Reject is Send for objects that become dead letters, for this reason.
func (f *Feed) Reject(objects iter.Seq[string], reason string, delivered *ack.Ack) {
	f.run(objects, false, delivered, func(e *event.Event) { f.worker.Reject(e, reason) })
}

func (f *Feed) run(objects iter.Seq[string], resumes bool, delivered *ack.Ack, step Step) {
	w := f.worker
	origin := event.Origin{Source: w.Component.Name, Resumes: resumes}
	w.Begin(batch.New(f.lineage, delivered), batch.Ticket{})
	var e event.Event
	for json := range objects {
		e = event.Event{Origin: &origin}
		w.Adopt(&e, json)
		step(&e)
		w.tally.Created++
		w.Release(event.Mark{})
	}
	w.End()
}

// Close says that nothing follows.
func (f *Feed) Close() { f.worker.Close() }
