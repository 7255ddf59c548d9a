// Package batch is the unit in which events travel through the core.
package batch

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/poison"
	"github.com/pipec-dev/pipec/runtime/scrub"
)

const (
	// ChunkSize is how much a source reads at once: enough to pay for a hand-over between goroutines,
	// and little enough to stay in a core's cache.
	ChunkSize = 512 << 10
	// MaxSize makes a worker send early when its steps multiply their input.
	MaxSize = 1 << 20
)

// Batch is events that travel together. It is immutable once sent.
//
// It has two reference counts: refs for its memory, and Ack for its delivery. A sink releases the memory when it has
// written the events, and settles the Ack when it has synced them. A "share" of a batch is one count of each: Share
// takes one, and Finish gives it up.
type Batch struct {
	event.List
	Lineage
	Ack *ack.Ack
	// Entries has each event as it entered its pipeline, for dead letters. It is used between two stages of one
	// pipeline, and is empty if no event has changed.
	Entries []scrub.Entry
	// Chunk has a source's bytes. Only a root batch has one. That has no events: they are in its children.
	Chunk []byte
	// Loan replaces Chunk if the bytes belong to the driver. It is settled when no event points into them any more.
	Loan *ack.Ack

	// parents hold the bytes that the events share.
	parents []*Batch
	refs    atomic.Int32
	// charged is how many bytes the batch has counted against its Account.
	charged int
	// expected is the Size that its creator predicted. It helps to choose the pool that the batch returns to.
	expected int
}

// Lineage is what a batch passes on to those that are made from it.
type Lineage struct {
	Account *budget.Account
	// Spooled says that the events are on disk, and will come again after a restart.
	Spooled bool
	// IsOnlyCopy says that their sender cannot send them again.
	IsOnlyCopy bool
	Order      event.Order
	// Remembered says that a step has noted the events, and would drop them if they were sent again.
	Remembered bool
	// HasLetters, if not nil, is set when an event becomes a dead letter, to tell the reader that it came from.
	HasLetters *atomic.Bool
}

// A reused batch keeps its buffers, and their whole capacity counts against the budget. So there are separate pools,
// or a few events could be charged for a large buffer.
var (
	smallBatches = sync.Pool{New: func() any { return new(Batch) }}
	largeBatches = sync.Pool{New: func() any { return new(Batch) }}
	chunks       = sync.Pool{New: func() any { return &Batch{Chunk: make([]byte, 0, ChunkSize)} }}
)

const smallSize = 32 << 10

func poolFor(size int) *sync.Pool {
	if size <= smallSize {
		return &smallBatches
	}
	return &largeBatches
}

// New returns an empty batch that shares nothing. It takes over the caller's branch of the Ack.
func New(lineage Lineage, owed *ack.Ack) *Batch { return newOfSize(lineage, owed, 0) }

// newOfSize takes the Size that the batch is likely to reach.
func newOfSize(lineage Lineage, owed *ack.Ack, size int) *Batch {
	b := poolFor(size).Get().(*Batch)
	b.refs.Store(1)
	b.Lineage = lineage
	b.Ack = owed
	b.expected = size
	return b
}

// NewChunk returns a root batch with an empty Chunk of this capacity.
func NewChunk(lineage Lineage, size int) *Batch {
	if size != ChunkSize {
		b := New(lineage, nil)
		b.Chunk = make([]byte, 0, size)
		return b
	}
	b := chunks.Get().(*Batch)
	b.refs.Store(1)
	b.Lineage = lineage
	return b
}

// NewChild returns an empty batch whose events may share this one's bytes. It adds a branch to the Ack.
// size is the Size that it is likely to reach.
func (b *Batch) NewChild(owed *ack.Ack, size int) *Batch {
	child := newOfSize(b.Lineage, owed.Retain(), size)
	child.parents = append(child.parents, b)
	b.refs.Add(1)
	return child
}

// NewPart returns a sealed batch with some of this one's events, and a new branch of its Ack.
func (b *Batch) NewPart(events []event.Event) *Batch {
	part := b.NewChild(b.Ack, 0)
	for i := range events {
		part.Add(&events[i])
	}
	part.Seal()
	return part
}

// Copy returns a sealed batch of events that keeps nothing else alive. It takes over the caller's branch of the Ack.
func Copy(events []event.Event, lineage Lineage, owed *ack.Ack) *Batch {
	b := New(lineage, owed)
	var original, copied *event.Origin
	for _, e := range events {
		if e.Origin != original {
			original = e.Origin
			copied = e.Origin.Clone()
		}
		e.Origin = copied
		b.AddCopy(e)
	}
	b.Seal()
	return b
}

// Join returns one batch with the events of several. It takes over the caller's share of each.
func Join(parts []*Batch) *Batch {
	count := 0
	for _, part := range parts {
		count += len(part.Events)
	}
	joined := newOfSize(Lineage{Account: parts[0].Account, Spooled: true}, nil, count*int(unsafe.Sizeof(event.Event{})))
	joined.Events = slices.Grow(joined.Events, count)
	joined.parents = append(joined.parents, parts...)
	acks := make([]*ack.Ack, len(parts))
	for i, part := range parts {
		joined.Events = append(joined.Events, part.Events...)
		joined.Bytes += part.Bytes
		joined.Spooled = joined.Spooled && part.Spooled
		joined.Remembered = joined.Remembered || part.Remembered
		joined.IsOnlyCopy = joined.IsOnlyCopy || part.IsOnlyCopy
		acks[i] = part.Ack
	}
	joined.Ack = ack.New(func() {
		for _, each := range acks {
			each.Settle()
		}
	})
	joined.Seal()
	return joined
}

const entrySize = int(unsafe.Sizeof(scrub.Entry{}))

// Size is about how many bytes the batch has stored.
func (b *Batch) Size() int { return b.List.Size() + len(b.Entries)*entrySize }

// Footprint is how much memory the batch holds, used or not.
func (b *Batch) Footprint() int { return b.List.Footprint() + cap(b.Entries)*entrySize }

// Seal counts a finished batch against the memory limit.
func (b *Batch) Seal() { b.Charge(b.Footprint()) }

// Charge counts bytes against the memory limit, for as long as the batch lives.
func (b *Batch) Charge(bytes int) {
	b.Account.Add(bytes)
	b.Inherit(bytes)
}

// Inherit is Charge for bytes that the Account has already counted.
func (b *Batch) Inherit(bytes int) { b.charged += bytes }

// Weight is what the batch counts for in a sink's queue. It is the size of its events, but at least a quarter of its
// parent, since even a few events keep all of their parent's memory alive.
func (b *Batch) Weight() int {
	if len(b.parents) == 1 {
		return max(b.Bytes, b.parents[0].charged/4)
	}
	return b.Bytes
}

// Share adds a consumer, who must call Finish.
func (b *Batch) Share() {
	b.refs.Add(1)
	b.Ack.Retain()
}

// Finish ends a consumer's use of the batch, and its part in the delivery.
func (b *Batch) Finish() {
	owed := b.Ack
	b.Release()
	owed.Settle()
}

// Release ends a consumer's use of the batch's memory.
func (b *Batch) Release() {
	refs := b.refs.Add(-1)
	if refs > 0 {
		return
	}
	b.Account.Add(-b.charged)
	for _, parent := range b.parents {
		parent.Release()
	}
	b.Loan.Settle()
	b.recycle()
}

// recycle empties the batch and returns it to a pool, unless its buffers are far larger than it needed.
func (b *Batch) recycle() {
	size := max(b.Size(), b.expected)
	poison.Spoil(b.Reset())
	poison.Spoil(b.Chunk)
	clear(b.parents)
	clear(b.Entries)
	*b = Batch{List: b.List, Entries: b.Entries[:0], Chunk: b.Chunk[:0], parents: b.parents[:0]}
	switch {
	case cap(b.Chunk) == ChunkSize:
		chunks.Put(b)
	case b.Chunk == nil && b.Footprint() <= min(4*max(size, smallSize), 3*MaxSize):
		poolFor(max(size, b.Footprint()/4)).Put(b)
	}
}
