package flow

import (
	"iter"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Feed sends events that a component makes itself, such as summaries. One goroutine may use it at a time.
type Feed struct {
	worker  *Worker
	outlet  *Outlet
	account *budget.Account
	// step is the summarize step that makes the events.
	step state.StepID
}

// Feed connects a component to a target, which stays open until the Feed is closed. The Feed belongs to the step that
// called Claim most recently.
func (c *Component) Feed(target Target) *Feed {
	g := c.Graph
	w := c.NewWorker()
	way := g.newDoorway(target)
	f := &Feed{worker: w, outlet: w.Outlet(way), account: g.Memory.Aside()}
	f.step = c.claims[len(c.claims)-1].id
	c.summarizers = append(c.summarizers, f.step)
	exit := c.exit(target)
	entrance := g.EntranceOfEvents(way, func(b *batch.Batch) { c.Receive(b, exit.Push) })
	g.AddEntrance(Address{Component: c.Name, At: deadletter.AtSummary, Detail: f.step.Name()}, entrance)
	return f
}

// Provenance says whether a Feed's events would come again after a restart.
type Provenance struct {
	// Resumes and Input become the fields of the events' Origin. An event's position in Input is its index in Send.
	Resumes bool
	Input   *event.Input
	// IsOnDisk says that the events are saved, and will be sent again at the next start. So a stop need not wait for a
	// sink that is down.
	IsOnDisk bool
}

// Send passes on JSON objects, which must be compact and free of repeated keys. It settles delivered once all are
// delivered. It copies each object before it asks for the next, so the iterator may reuse its buffer.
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
	origin.Place = w.Component.placeOfSummaries(f.step)
	w.Begin(batch.New(batch.Lineage{Account: f.account, Spooled: from.IsOnDisk, Order: event.Strict}, delivered), batch.Ticket{})
	var e event.Event
	index := uint32(0)
	for json := range objects {
		e = event.Event{Origin: &origin, Shift: index, Type: event.SummaryType}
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
