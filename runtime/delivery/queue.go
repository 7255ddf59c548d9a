package delivery

import (
	"runtime"
	"time"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// queueDepth bounds a queue in batches. It is large, since the bound in bytes is the one that normally applies.
const queueDepth = 4096

// supply is where a connection gets its batches.
type supply interface {
	// take waits for a batch. It gives nil and true if alarm fires first, and nil and false if no more batches will
	// come.
	take(alarm <-chan time.Time) (b *batch.Batch, isOpen bool)
	// hasEnded reports whether no new events will come.
	hasEnded() bool
}

// queue is the inbox of one connection or one balancer. It is bounded in bytes, so that many small batches can gather
// for one write.
type queue struct {
	*flow.Inbox
	room       *room
	gatherSize int
	isClosed   bool
}

func newQueue(gatherSize int, owners ...*flow.Component) *queue {
	g := owners[0].Graph
	twoChunks := 2 * min(batch.ChunkSize, int(g.Limits.Memory/gatherFraction))
	return &queue{
		Inbox:      g.NewInbox(queueDepth, owners...),
		room:       newRoom(max(2*gatherSize, twoChunks, 1)),
		gatherSize: gatherSize,
	}
}

// Push implements flow.Target. A balancer's queue has several owners, and each counts only the events that it takes.
func (q *queue) Push(b *batch.Batch) {
	if owners := q.Owners(); len(owners) == 1 {
		owners[0].Receive(b, q.enqueue)
	} else {
		q.enqueue(b)
	}
}

func (q *queue) enqueue(b *batch.Batch) {
	q.room.wait()
	q.room.add(b.Weight())
	q.Inbox.Push(b)
}

func (q *queue) take(alarm <-chan time.Time) (b *batch.Batch, isOpen bool) {
	select {
	case b = <-q.Batches:
	case <-alarm:
		return nil, true
	}
	if b == nil {
		q.isClosed = true
		return nil, false
	}
	return q.gather(b), true
}

func (q *queue) hasEnded() bool { return q.isClosed }

// gather joins a batch with those that are queued behind it, up to gatherSize.
func (q *queue) gather(first *batch.Batch) *batch.Batch {
	size := first.Weight()
	if size < q.gatherSize && len(q.Batches) == 0 {
		runtime.Gosched() // senders that are about to push can then share one write
	}
	parts := []*batch.Batch{first}
	for size < q.gatherSize && len(q.Batches) > 0 {
		next := <-q.Batches
		parts = append(parts, next)
		size += next.Weight()
	}
	q.room.add(-size)
	if len(parts) == 1 {
		return first
	}
	return batch.Join(parts)
}
