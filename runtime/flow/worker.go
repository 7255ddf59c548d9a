package flow

import (
	"github.com/pipec-dev/pipec/runtime/event"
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

	// These describe the input in hand.
	input  *batch
	ack    *Ack
	ticket ticket

	tally tally
	// outcomes counts the events that it has sent, summarized or made dead letters.
	outcomes int64
	// hasStandIn says that another sink can take what this one cannot deliver now.
	hasStandIn bool

	outlets    []*Outlet
	byTarget   map[Target]*Outlet
	filled     []*Outlet
	deadLetter *Outlet
	inOrder    *Sequence
	afterBatch []func(ack *Ack)
	onClose    []func()
}

func (g *Graph) newWorker(c *Component, deadLetters Target) *Worker {
	w := &Worker{Workspace: g.newWorkspace(), Component: c, byTarget: map[Target]*Outlet{}}
	if deadLetters != nil {
		deadLetters.attach()
		w.deadLetter = &Outlet{worker: w, target: deadLetters}
		w.outlets = append(w.outlets, w.deadLetter)
	}
	counters := map[string]*Counter{}
	w.OnMismatch = func(at string) {
		if counters[at] == nil {
			counters[at] = w.Component.Counter("ordered_across_types@" + at)
		}
		if counters[at].Add(1) {
			w.Component.Log.Warn("ordering values of different types gives false", "at", at)
		}
	}
	return w
}

func (g *Graph) newWorkspace() event.Workspace {
	w := event.Workspace{Table: g.Fields}
	w.Limits = value.Limits{EventSize: g.Limits.EventSize, Depth: g.Limits.Depth}
	return w
}

// AcknowledgeInOrder makes each input wait for everything that this worker sent before it. A step that
// drops an event because of an earlier one needs that.
func (w *Worker) AcknowledgeInOrder() { w.inOrder = new(Sequence) }

// Summarized counts the event in hand as folded into a summary.
func (w *Worker) Summarized() { w.outcomes, w.tally.summarized = w.outcomes+1, w.tally.summarized+1 }

// AfterBatch runs f after each input batch. f may Retain the batch's Ack.
func (w *Worker) AfterBatch(f func(ack *Ack)) { w.afterBatch = append(w.afterBatch, f) }

// OnClose runs f after the worker's last batch.
func (w *Worker) OnClose(f func()) { w.onClose = append(w.onClose, f) }

// begin takes over the caller's share of a batch.
func (w *Worker) begin(input *batch, t ticket) {
	w.input, w.ack, w.ticket = input, input.ack, t
	if w.inOrder != nil {
		w.ack = w.inOrder.Next(input.ack.Settle)
	}
}

// end sends what the input led to, and frees it. The caller settles the Ack that it gives.
func (w *Worker) end() *Ack {
	for _, f := range w.afterBatch {
		f(w.ack)
	}
	w.tally.addTo(w.Component)
	w.flush()
	w.ticket.leave()
	w.input.release()
	w.Release(event.Mark{})
	w.Shrink()
	return w.ack
}

func (w *Worker) flush() {
	w.ticket.wait()
	for _, outlet := range w.filled {
		b := outlet.batch
		outlet.batch = nil
		if b.seal(); outlet.leaves != nil {
			outlet.leaves.countSent(b)
		}
		outlet.target.push(b)
		b.finish()
	}
	w.filled = w.filled[:0]
}

func (w *Worker) close() {
	for _, f := range w.onClose {
		f()
	}
	for _, outlet := range w.outlets {
		outlet.target.detach()
	}
}
