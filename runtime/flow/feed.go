package flow

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// Feed sends events that a component makes itself, such as summaries. One goroutine may use it at a time.
type Feed struct {
	worker  *Worker
	outlet  *Outlet
	account *budget.Account
}

// Feed connects a component to a target, which stays open until the Feed is closed.
func (c *Component) Feed(target Target) *Feed {
	w := c.NewWorker()
	return &Feed{worker: w, outlet: w.Outlet(target), account: c.Graph.Memory.Aside()}
}

// Provenance says whether a Feed's events would come again after a restart.
type Provenance struct {
	// Resumes and Input are those of their event.Origin. Each event's place is its index.
	Resumes bool
	Input   *event.Input
	// IsOnDisk says that a sink which is down at a stop need not take them.
	IsOnDisk bool
}

// Send passes on JSON objects that are in an event's form, and settles delivered once all are. It copies
// each before it asks for the next.
func (f *Feed) Send(objects iter.Seq[string], from Provenance, delivered *ack.Ack) {
	f.run(objects, from, delivered, f.outlet.Send)
}

// Reject is Send for objects that become dead letters, for this reason.
func (f *Feed) Reject(objects iter.Seq[string], reason string, delivered *ack.Ack) {
	f.run(objects, Provenance{}, delivered, func(e *event.Event) { f.worker.Reject(e, reason) })
}

func (f *Feed) run(objects iter.Seq[string], from Provenance, delivered *ack.Ack, step Step) {
	w := f.worker
	origin := event.Origin{Source: w.Component.Name, Resumes: from.Resumes, Input: from.Input}
	w.Begin(batch.New(batch.Lineage{Account: f.account, Spooled: from.IsOnDisk, Order: event.Strict}, delivered), batch.Ticket{})
	var e event.Event
	index := uint32(0)
	for json := range objects {
		e = event.Event{Origin: &origin, Shift: index}
		index++
		w.Adopt(&e, json)
		step(&e)
		w.tally.Created++
		w.Release(event.Mark{})
	}
	w.End()
}

// Close says that nothing follows.
func (f *Feed) Close() { f.worker.Close() }
