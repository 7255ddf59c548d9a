package flow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
)

const (
	// chunkSize is how much a source reads at once: enough to pay for a hand-over between goroutines,
	// and little enough to stay in a core's cache.
	chunkSize = 512 << 10
	// maxBatchSize makes a worker send early when its steps multiply their input.
	maxBatchSize = 1 << 20
)

// batch is events that travel together. It is immutable once sent. The life of its memory (refs) and its
// acknowledgement are separate counts: a sink frees the first when it has written, the second when it has synced.
type batch struct {
	event.List
	ack *Ack
	// parent holds the bytes that the events share.
	parent *batch
	// chunk is set in the batch at the root, which has a source's bytes and no events.
	chunk []byte

	refs atomic.Int32
	// budget is nil downstream of a dropping subscriber, which must never make a source wait.
	budget  *budget
	charged int
}

var (
	batches = sync.Pool{New: func() any { return new(batch) }}
	chunks  = sync.Pool{New: func() any { return &batch{chunk: make([]byte, 0, chunkSize)} }}
)

func newBatch(parent *batch, ack *Ack) *batch {
	b := batches.Get().(*batch)
	b.refs.Store(1)
	if b.ack, b.parent = ack.Retain(), parent; parent != nil {
		parent.refs.Add(1)
		b.budget = parent.budget
	}
	return b
}

func newChunk(budget *budget) *batch {
	b := chunks.Get().(*batch)
	b.refs.Store(1)
	b.budget = budget
	return b
}

// seal counts a finished batch against the memory limit.
func (b *batch) seal() {
	if b.budget != nil {
		b.charged = b.Size() + cap(b.chunk)
		b.budget.add(b.charged)
	}
}

// share adds a consumer, who must call finish.
func (b *batch) share() {
	b.refs.Add(1)
	b.ack.Retain()
}

// finish ends a consumer's use of the batch, and its part in the delivery.
func (b *batch) finish() {
	ack := b.ack
	b.release()
	ack.Settle()
}

// release ends a consumer's use of the batch's memory.
func (b *batch) release() {
	if b.refs.Add(-1) > 0 {
		return
	}
	if b.budget != nil {
		b.budget.add(-b.charged)
	}
	if b.parent != nil {
		b.parent.release()
	}
	size := b.Size()
	poison(b.Reset())
	poison(b.chunk)
	b.ack, b.parent, b.budget, b.charged, b.chunk = nil, nil, nil, 0, b.chunk[:0]
	switch {
	case cap(b.chunk) == chunkSize:
		chunks.Put(b)
	case b.chunk == nil && size <= 2*maxBatchSize:
		batches.Put(b)
	}
}

// budget is the memory that batches in flight may take. Only sources wait for it, so whatever has been
// admitted can always finish.
type budget struct {
	limit int64
	used  atomic.Int64
	// freed has a token when use has fallen under the limit.
	freed chan struct{}
}

func newBudget(limit int64) *budget { return &budget{limit: limit, freed: make(chan struct{}, 1)} }

func (b *budget) add(bytes int) {
	if used := b.used.Add(int64(bytes)); used < b.limit && used-int64(bytes) >= b.limit {
		b.wake()
	}
}

func (b *budget) wake() {
	select {
	case b.freed <- struct{}{}:
	default:
	}
}

func (b *budget) wait(ctx context.Context) {
	if b.used.Load() < b.limit {
		return
	}
	defer b.wake() // pass the token to the next in line
	for b.used.Load() >= b.limit {
		select {
		case <-b.freed:
		case <-ctx.Done():
			return
		}
	}
}
