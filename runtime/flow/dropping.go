package flow

import (
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// What a dropping subscriber may have waiting before it loses events: a fraction of limits.memory, and batches.
const (
	droppingFraction = 16
	droppingBatches  = 4096
)

// dropping takes batches for a subscriber without ever blocking. It copies them, so that it holds up
// neither their memory nor their acknowledgement.
type dropping struct {
	*Inbox
	component *Component
	target    Target
	account   *budget.Account
	waiting   atomic.Int64
	losing    *telemetry.Alarm
}

// Dropping puts a queue before a target that loses, and counts, what does not fit.
func (g *Graph) Dropping(name string, target Target) Target {
	c := g.Component(name)
	d := &dropping{Inbox: g.NewInbox(droppingBatches, c), component: c, account: g.Memory.Aside(), losing: c.NewAlarm()}
	target = c.exit(target)
	d.target = target
	target.Attach()
	g.Go(func() {
		defer target.Detach()
		for b := range d.Batches {
			size := b.Size()
			target.Push(b)
			b.Finish()
			d.waiting.Add(-int64(size))
		}
	})
	return d
}

func (d *dropping) Push(b *batch.Batch) {
	isTaken := d.tryCopy(b)
	if !isTaken {
		const message = `dropping events: this subscriber has buffer: "drop" and is not keeping up`
		d.component.Warn(telemetry.Dropped, len(b.Events), message)
		d.losing.Raise(message)
	}
}

func (d *dropping) tryCopy(b *batch.Batch) bool {
	if d.waiting.Load() > d.component.Limits.Memory/droppingFraction {
		return false
	}
	own := batch.Copy(b.Events, batch.Lineage{Account: d.account}, nil)
	size := int64(own.Size())
	select {
	case d.Batches <- own:
		d.waiting.Add(size)
		return true
	default:
		own.Release()
		return false
	}
}
