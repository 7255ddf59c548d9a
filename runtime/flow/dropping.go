package flow

import (
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
)

// What a dropping subscriber may have waiting before it loses events.
const (
	droppingBytes   = 16 << 20
	droppingBatches = 4096
)

// dropping takes batches for a subscriber without ever blocking. It copies them, so that it holds up
// neither their memory nor their acknowledgement.
type dropping struct {
	*inbox
	component *Component
	waiting   atomic.Int64
	dropped   *Counter
}

// Dropping puts a queue before a target that loses, and counts, what does not fit.
func (g *Graph) Dropping(name string, target Target) Target {
	c := g.Component(name)
	d := &dropping{inbox: g.newInbox(droppingBatches, c), component: c, dropped: c.Counter(droppedCounter)}
	target = c.exit(target)
	target.attach()
	g.spawn(func() {
		defer target.detach()
		for b := range d.batches {
			size := b.Size()
			target.push(b)
			b.finish()
			d.waiting.Add(-int64(size))
		}
	})
	return d
}

func (d *dropping) push(b *batch) {
	if d.waiting.Load() < droppingBytes && d.tryCopy(b) {
		return
	}
	if d.dropped.Add(len(b.Events)) {
		d.component.Log.Warn(`dropping events: this subscriber has buffer: "drop" and is not keeping up`)
	}
}

func (d *dropping) tryCopy(b *batch) bool {
	own := newBatch(nil, nil)
	var original, copied *event.Origin
	for _, e := range b.Events {
		if e.Origin != original {
			original, copied = e.Origin, e.Origin.Clone()
		}
		e.Origin = copied
		own.AddCopy(e)
	}
	size := int64(own.Size())
	select {
	case d.batches <- own:
		d.waiting.Add(size)
		return true
	default:
		own.release()
		return false
	}
}
