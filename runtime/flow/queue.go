package flow

import (
	"context"
	"runtime"
	"slices"
)

// Remote is a SinkDriver whose Writers wait for a reply. They are given all that has gathered meanwhile.
type Remote interface {
	SinkDriver
	// GatherSize is how many bytes of events suit one call of a Writer.
	GatherSize() int
}

const (
	localGatherSize = chunkSize / 2
	queueDepth      = 4096
)

// queue is the inbox of a sink. It is bounded in bytes, so that many small batches can gather.
type queue struct {
	*inbox
	room       *room
	gatherSize int
}

func (g *Graph) newQueue(gatherSize int, owners ...*Component) *queue {
	return &queue{g.newInbox(queueDepth, owners...), newRoom(int64(max(2*gatherSize, 2*chunkSize))), gatherSize}
}

// weight also counts some of the input that a sparse batch keeps alive.
func (b *batch) weight() int {
	if b.parent != nil {
		return max(b.Bytes, b.parent.charged/4)
	}
	return b.Bytes
}

// push leaves the counting to each sink if there are several.
func (q *queue) push(b *batch) {
	if len(q.components) == 1 {
		q.components[0].receive(b, q.enqueue)
	} else {
		q.enqueue(b)
	}
}

func (q *queue) enqueue(b *batch) {
	q.room.wait(context.Background())
	q.room.add(b.weight())
	q.inbox.push(b)
}

// take waits for a batch, and joins to it those that are waiting too. It gives nil at the end.
func (q *queue) take() *batch {
	first := <-q.batches
	if first == nil {
		return nil
	}
	if first.weight() < q.gatherSize && len(q.batches) == 0 {
		runtime.Gosched() // senders that are about to push can then share one write
	}
	parts, size := []*batch{first}, first.weight()
	for size < q.gatherSize && len(q.batches) > 0 {
		parts = append(parts, <-q.batches)
		size += parts[len(parts)-1].weight()
	}
	if q.room.add(-size); len(parts) == 1 {
		return first
	}
	return joinBatches(slices.Clone(parts))
}

// joinBatches takes over the caller's share of each part.
func joinBatches(parts []*batch) *batch {
	joined, acks := newBatch(nil, nil), make([]*Ack, len(parts))
	joined.parts, joined.spooled = parts, true
	for i, part := range parts {
		joined.Events, joined.Bytes = append(joined.Events, part.Events...), joined.Bytes+part.Bytes
		acks[i], joined.spooled = part.ack, joined.spooled && part.spooled
	}
	joined.ack = NewAck(func() {
		for _, ack := range acks {
			ack.Settle()
		}
	})
	return joined
}

// Confirmed is the Sync and Close of a driver whose Writers return only when the receiver has confirmed.
type Confirmed struct{}

// Sync implements SinkDriver.
func (Confirmed) Sync() error { return nil }

// Close implements SinkDriver.
func (Confirmed) Close() error { return nil }
