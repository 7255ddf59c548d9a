package flow

import (
	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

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
