package flow

import (
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// A subscriber with buffer: "drop" loses events once its queue passes either of these limits.
const (
	// droppingFraction gives the limit in bytes: limits.memory divided by it.
	droppingFraction = 16
	droppingBatches  = 4096
)

// dropping is the queue of a subscriber with buffer: "drop". Push never blocks. It copies each batch, so that a slow
// subscriber delays neither the release of the publisher's memory nor its acknowledgement.
type dropping struct {
	*Inbox
	component *Component
	target    Target
	account   *budget.Account
	// waiting is the size in bytes of the queued batches.
	waiting atomic.Int64
	losing  *telemetry.Alarm
}

// Dropping puts a queue in front of a target. The queue drops and counts the events that do not fit.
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
