package flow

import (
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
	// body takes the place of chunk for a request, and parts for a batch that is joined from others.
	body  *Body
	parts []*batch
	// spooled says that the events are on disk, and will come again after a restart.
	spooled bool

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
		b.budget, b.spooled = parent.budget, parent.spooled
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
	if b.body != nil {
		b.body.Free()
	}
	for _, part := range b.parts {
		part.release()
	}
	b.body, b.parts, b.spooled = nil, nil, false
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
