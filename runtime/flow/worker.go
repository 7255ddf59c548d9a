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

// Worker is the state of one goroutine of a stage, a source or a sink.
type Worker struct {
	event.Workspace
	Component *Component
	// Outcomes counts the events that the worker has sent, summarized or made dead letters. If a step leaves it
	// unchanged, the step has filtered its event.
	Outcomes int64

	// input is the batch that is being processed, between Begin and End.
	input *batch.Batch
	// owed is the Ack that waits for all that the input leads to. Each batch that the worker sends is a branch of it.
	owed *ack.Ack
	// ticket is the worker's place in the line of those that want to send.
	ticket batch.Ticket
	tally  telemetry.Tally
	// upcoming is the rest of a stage's input, beginning with the current event.
	upcoming []event.Event

	// entry is the current event as it entered the component. entries counts the events that have entered so far.
	entry   scrub.Entry
	entries uint64
	// scrub has the rules for dead letters, if this worker's stage is the first of its pipeline. See Scrubbed.
	scrub *scrub.Rules
	// firstID is random, so that no two workers or runs give their entries the same IDs.
	firstID uint64
	// source and describeInput are set by Reads.
	source        *Component
	describeInput func() deadletter.Way

	// BeforeSending, if not nil, runs before the worker sends what it has collected, which may block it for long.
	BeforeSending func()

	// shuffles says that the stage has several workers that send in any order.
	shuffles bool
	// byTarget has all the worker's outlets, and filled has the outlets with an unsent batch.
	byTarget map[Target]*Outlet
	filled   []*Outlet
	// heldUp measures the time for which the worker waits to send.
	heldUp *telemetry.Waits

	// letters composes the dead letters for letterQueue. Both are nil if the worker makes no letters.
	letters     *deadletter.Composer
	letterQueue *deadletter.Queue
	// withheld composes letters for the state folder's file, with the records that the dead letters' sink must not
	// get. It is nil if letterQueue is that of the file.
	withheld *deadletter.Composer
	// letterOwed is the Ack that waits for the letters of the current input.
	letterOwed *ack.Ack

	// inOrder is nil unless AcknowledgeInOrder was called.
	inOrder    *ack.Sequence
	afterBatch []func(owed *ack.Ack)
	onClose    []func()
}

// NewWorker adds a worker, which must be closed.
func (c *Component) NewWorker() *Worker { return c.NewWorkerFor(c.Graph.letters) }

// NewWorkerFor is NewWorker with a given queue for dead letters. The queue is nil for a worker that makes none.
func (c *Component) NewWorkerFor(letters *deadletter.Queue) *Worker {
	w := &Worker{Workspace: c.Graph.NewWorkspace(), Component: c, byTarget: map[Target]*Outlet{}, heldUp: &c.HeldUp, letterQueue: letters}
	w.firstID = rand.Uint64()
	if letters != nil {
		w.letters = letters.NewComposer(&w.Workspace)
	}
	if letters != nil && letters != c.Graph.fileLetters {
		w.withheld = c.Graph.fileLetters.NewComposer(&w.Workspace)
	}
	mismatches := map[string]*telemetry.Counter{}
	w.OnMismatch = func(at string) {
		isFirst := w.countCase(mismatches, "ordered_across_types@", at)
		if isFirst {
			w.Component.Log.Warn("ordering values of different types gives false", "at", at)
		}
	}
	baseEvents := map[string]*telemetry.Counter{}
	w.OnBaseEvent = func(class string, reason fmt.Stringer) {
		isFirst := w.countCase(baseEvents, "ocsf_base_events@", class)
		if isFirst {
			w.Component.Log.Warn(fmt.Sprintf("ocsf %s falls back to base_event: %s", class, reason))
		}
	}
	withoutTime := map[string]*telemetry.Counter{}
	w.OnEventWithoutTime = func() {
		isFirst := w.countCase(withoutTime, "ocsf_events_without_time", "")
		if isFirst {
			w.Component.Log.Warn("a record has no time that can be read, so its OCSF event has the time of processing")
		}
	}
	return w
}

// countCase adds 1 to the component's counter named prefix+key, and reports whether it was 0. cache holds the
// counters by key, since finding one by name takes a lock.
func (w *Worker) countCase(cache map[string]*telemetry.Counter, prefix, key string) (isFirst bool) {
	if cache[key] == nil {
		cache[key] = w.Component.Counter(prefix + key)
	}
	return cache[key].Add(1)
}

// NewWorkspace returns memory for one goroutine's events.
func (g *Graph) NewWorkspace() event.Workspace {
	w := event.Workspace{Table: g.Fields}
	w.Limits = value.Limits{EventSize: g.Limits.EventSize, Depth: g.Limits.Depth}
	return w
}

// AcknowledgeInOrder delays each input's acknowledgement until everything that this worker sent earlier is delivered. A
// step that drops repeats needs this: a dropped repeat must not be acknowledged while the first copy can still be lost.
func (w *Worker) AcknowledgeInOrder() { w.inOrder = new(ack.Sequence) }

// AfterDelivery runs f once all that the worker has sent so far is delivered. f gets a branch of the current input's
// Ack, and must see to it that this is settled. f must not block. AcknowledgeInOrder must have been called.
func (w *Worker) AfterDelivery(f func(input *ack.Ack)) {
	input := w.input.Ack.Retain()
	w.inOrder.Next(func() { f(input) }).Settle()
}

// Order tells how well the events that the worker sends keep the order of their source.
func (w *Worker) Order() event.Order {
	if w.shuffles && w.input.Order == event.Strict {
		return event.Loose
	}
	return w.input.Order
}

// isRemembered reports whether a deduplicate, here or upstream, would drop the current event if it were sent again.
func (w *Worker) isRemembered() bool { return w.inOrder != nil || w.input.Remembered }

// Summarized counts the current event as added to a summary.
func (w *Worker) Summarized() {
	w.Outcomes++
	w.tally.Summarized++
}

// AfterBatch runs f after each input batch. f may Retain the batch's Ack.
func (w *Worker) AfterBatch(f func(owed *ack.Ack)) { w.afterBatch = append(w.afterBatch, f) }

// OnClose runs f after the worker's last batch.
func (w *Worker) OnClose(f func()) { w.onClose = append(w.onClose, f) }

// Begin starts work on a batch. The worker takes over the caller's share of it (see batch.Batch.Share), until End.
func (w *Worker) Begin(input *batch.Batch, ticket batch.Ticket) {
	w.input = input
	w.ticket = ticket
	w.owed = input.Ack
	w.letterOwed = input.Ack
	if w.inOrder != nil {
		w.owed = w.inOrder.Next(input.Ack.Settle)
	}
}

// End sends the events and letters that the input has led to, and gives up the worker's share of the input.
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

// Upcoming gives the current event, as it reached this stage, and the events after it in its batch. It is empty on a
// source's worker, whose events do not come from a batch.
func (w *Worker) Upcoming() []event.Event { return w.upcoming }

// flush waits for the worker's turn, and sends what its outlets and composers have collected.
func (w *Worker) flush() {
	if w.BeforeSending != nil {
		w.BeforeSending()
	}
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
