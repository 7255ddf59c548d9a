package flow

import (
	"github.com/zeebo/xxh3"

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

// Outlet collects what one worker sends to one target.
type Outlet struct {
	worker *Worker
	target Target
	batch  *batch
	// leaves is the component that its events count as sent by, or nil if they stay inside.
	leaves *Component
}

// Outlet connects the worker to a target.
func (w *Worker) Outlet(target Target) *Outlet {
	outlet := w.byTarget[target]
	if outlet == nil {
		target.attach()
		if outlet = (&Outlet{worker: w, target: target}); w.Component.link(target) {
			outlet.leaves = w.Component
		}
		w.byTarget[target], w.outlets = outlet, append(w.outlets, outlet)
	}
	return outlet
}

// Send passes an event on.
func (o *Outlet) Send(e *event.Event) {
	w := o.worker
	if w.outcomes++; o.batch == nil {
		o.batch = newBatch(w.input, w.ack)
		w.filled = append(w.filled, o)
	}
	if o.batch.Add(e); o.batch.Size() >= maxBatchSize {
		w.flush()
	}
}

// Router sends events with equal keys to the same worker of a keyed stage.
type Router struct {
	worker *Worker
	lanes  []*Outlet
}

// Router connects the worker to a keyed stage.
func (w *Worker) Router(lanes Lanes) *Router {
	r := &Router{worker: w}
	for _, lane := range lanes {
		r.lanes = append(r.lanes, w.Outlet(lane))
	}
	return r
}

// Send passes an event on.
func (r *Router) Send(e *event.Event, key value.Value) {
	identity := r.worker.Buffer()
	*identity = r.worker.AppendIdentity(*identity, key)
	r.lanes[xxh3.Hash(*identity)%uint64(len(r.lanes))].Send(e)
}
