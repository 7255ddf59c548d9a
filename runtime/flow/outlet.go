package flow

import (
	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Outlet collects what one worker sends to one target.
type Outlet struct {
	worker *Worker
	target Target
	batch  *batch.Batch
	// usualSize is the expected size of the next batch: a maximum of the recent sizes that slowly decays. The last size
	// alone would mislead, since the last batch of a large input is only a remainder.
	usualSize int
	// leaves is the component whose metrics count these events as sent. It is nil if the target is a later stage of the
	// same component.
	leaves *Component
	// lastEntry is the value of Worker.entries when the outlet last sent an event. If that has not changed, the next
	// event comes from the same record, as after an unroll.
	lastEntry uint64
}

// Outlet connects the worker to a target. Calls with the same target share one Outlet.
func (w *Worker) Outlet(target Target) *Outlet {
	if known := w.byTarget[target]; known != nil {
		return known
	}
	target.Attach()
	outlet := &Outlet{worker: w, target: target}
	leaves := w.Component.Precede(target.Owners()...)
	if leaves {
		outlet.leaves = w.Component
	}
	w.byTarget[target] = outlet
	return outlet
}

// Forward gives the Steps of a source that only feeds a target.
func Forward(target Target) Steps { return func(w *Worker) Step { return w.Outlet(target).Send } }

// Send passes an event on.
func (o *Outlet) Send(e *event.Event) {
	w := o.worker
	w.Outcomes++
	if o.batch == nil {
		o.batch = w.input.NewChild(w.owed, o.usualSize)
		o.batch.Remembered = w.isRemembered()
		o.batch.Order = w.Order()
		w.filled = append(w.filled, o)
	}
	o.batch.Add(e)
	if o.leaves == nil && w.entries > 0 {
		o.addEntry()
	}
	if o.batch.Size() >= batch.MaxSize {
		w.flush()
	}
}

func (o *Outlet) flush() {
	b := o.batch
	o.batch = nil
	o.usualSize = max(b.Size(), o.usualSize*3/4)
	b.Seal()
	if o.leaves != nil {
		o.leaves.CountSent(len(b.Events), b.Bytes)
	}
	o.target.Push(b)
	b.Finish()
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
