package flow

import (
	"fmt"
	"math/rand/v2"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Step handles one event. It may change e, and sends it on through Outlets.
type Step func(e *event.Event)

// Steps makes a stage's Step for one worker, while the graph is being wired.
type Steps func(w *Worker) Step

// Fork gives a Step that runs on a copy of its event.
func Fork(branch Step) Step {
	var copied event.Event
	return func(e *event.Event) {
		copied = *e
		branch(&copied)
	}
}

// Worker is one goroutine's share of a stage, source or sink.
type Worker struct {
	event.Workspace
	Component *Component
	// Outcomes counts the events that it has sent, summarized or made dead letters.
	Outcomes int64

	// These describe the input in hand. What the worker sends adds branches to owed.
	input  *batch.Batch
	owed   *ack.Ack
	ticket batch.Ticket
	tally  telemetry.Tally
	// upcoming is the rest of a stage's input, from the event in hand on.
	upcoming []event.Event

	// entry is the event in hand as it entered, and entries counts those so far. scrub has the rules for the
	// events that enter their pipeline at this worker's stage.
	entry   scrub.Entry
	entries uint64
	scrub   *scrub.Rules
	// firstID is random, so that no two workers or runs give their entries the same IDs.
	firstID uint64
	// source and describeInput are set by Reads.
	source        *Component
	describeInput func() deadletter.Way

	// shuffles says that it is one of several that take batches in no order.
	shuffles bool
	byTarget map[Target]*Outlet
	filled   []*Outlet
	heldUp   *telemetry.Waits
	letters  *deadletter.Composer
	// withheld takes the whole letters to the state folder whose records the sink of letters must not get.
	// It is nil if letters go there anyway.
	withheld *deadletter.Composer
	// letterQueue is where letters go, and letterOwed the Ack that they hold up.
	letterQueue *deadletter.Queue
	letterOwed  *ack.Ack
	inOrder     *ack.Sequence
	afterBatch  []func(owed *ack.Ack)
	onClose     []func()
}

// NewWorker adds a worker, which must be closed.
func (c *Component) NewWorker() *Worker { return c.NewWorkerFor(c.Graph.letters) }

// NewWorkerFor is NewWorker with a queue for its dead letters, or nil if it makes none.
func (c *Component) NewWorkerFor(letters *deadletter.Queue) *Worker {
	w := &Worker{Workspace: c.Graph.NewWorkspace(), Component: c, byTarget: map[Target]*Outlet{}, heldUp: &c.HeldUp, letterQueue: letters}
	w.firstID = rand.Uint64()
	if letters != nil {
		w.letters = letters.NewComposer(&w.Workspace)
	}
	if letters != nil && letters != c.Graph.fileLetters {
		w.withheld = c.Graph.fileLetters.NewComposer(&w.Workspace)
	}
	counters := map[string]*telemetry.Counter{}
	w.OnMismatch = func(at string) {
		if counters[at] == nil {
			counters[at] = w.Component.Counter("ordered_across_types@" + at)
		}
		isFirst := counters[at].Add(1)
		if isFirst {
			w.Component.Log.Warn("ordering values of different types gives false", "at", at)
		}
	}
	baseEvents := map[string]*telemetry.Counter{}
	w.OnBaseEvent = func(class string, reason fmt.Stringer) {
		if baseEvents[class] == nil {
			baseEvents[class] = w.Component.Counter("ocsf_base_events@" + class)
		}
		isFirst := baseEvents[class].Add(1)
		if isFirst {
			w.Component.Log.Warn(fmt.Sprintf("ocsf %s falls back to base_event: %s", class, reason))
		}
	}
	return w
}

// NewWorkspace returns memory for one goroutine's events.
func (g *Graph) NewWorkspace() event.Workspace {
	w := event.Workspace{Table: g.Fields}
	w.Limits = value.Limits{EventSize: g.Limits.EventSize, Depth: g.Limits.Depth}
	return w
}

// AcknowledgeInOrder makes each input wait for everything that this worker sent before it. A step that
// drops an event because of an earlier one needs that.
func (w *Worker) AcknowledgeInOrder() { w.inOrder = new(ack.Sequence) }

// AfterDelivery runs f once all that the worker has sent so far is delivered, with a branch of the input's Ack
// that f must have settled. It needs AcknowledgeInOrder, and f must not block.
func (w *Worker) AfterDelivery(f func(input *ack.Ack)) {
	input := w.input.Ack.Retain()
	w.inOrder.Next(func() { f(input) }).Settle()
}

// Order gives that of the input in hand.
func (w *Worker) Order() event.Order {
	if w.shuffles && w.input.Order == event.Strict {
		return event.Loose
	}
	return w.input.Order
}

// isRemembered reports whether this worker or an earlier one would drop the event in hand, if it came again.
func (w *Worker) isRemembered() bool { return w.inOrder != nil || w.input.Remembered }

// Summarized counts the event in hand as folded into a summary.
func (w *Worker) Summarized() {
	w.Outcomes++
	w.tally.Summarized++
}

// AfterBatch runs f after each input batch. f may Retain the batch's Ack.
func (w *Worker) AfterBatch(f func(owed *ack.Ack)) { w.afterBatch = append(w.afterBatch, f) }

// OnClose runs f after the worker's last batch.
func (w *Worker) OnClose(f func()) { w.onClose = append(w.onClose, f) }

// Begin takes over the caller's share of a batch.
func (w *Worker) Begin(input *batch.Batch, ticket batch.Ticket) {
	w.input = input
	w.ticket = ticket
	w.owed = input.Ack
	w.letterOwed = input.Ack
	if w.inOrder != nil {
		w.owed = w.inOrder.Next(input.Ack.Settle)
	}
}

// End sends what the input led to, and ends the worker's share of it.
func (w *Worker) End() {
	for _, f := range w.afterBatch {
		f(w.owed)
	}
	w.tally.MoveTo(&w.Component.Traffic)
	w.flush()
	w.ticket.Leave()
	w.entry = scrub.Entry{} // an idle worker must not keep its last input from the collector
	w.input.Release()
	w.Release(event.Mark{})
	w.Shrink()
	w.owed.Settle()
}

// Upcoming gives the event in hand as it came to the worker's stage, and those behind it in its batch.
// It is empty for an event that came another way.
func (w *Worker) Upcoming() []event.Event { return w.upcoming }

func (w *Worker) flush() {
	defer w.heldUp.End(w.heldUp.Begin())
	w.ticket.Wait()
	for _, outlet := range w.filled {
		outlet.flush()
	}
	w.filled = w.filled[:0]
	if w.letters != nil {
		w.letters.Send(w.letterOwed, w.input.Lineage)
	}
	if w.withheld != nil {
		w.withheld.Send(w.letterOwed, w.input.Lineage)
	}
}

// Close says that the worker sends nothing more.
func (w *Worker) Close() {
	for _, f := range w.onClose {
		f()
	}
	for target := range w.byTarget {
		target.Detach()
	}
	if w.letters != nil {
		w.letters.Close()
	}
	if w.withheld != nil {
		w.withheld.Close()
	}
}
