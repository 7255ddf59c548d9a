package flow

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// budget is memory that those who wait for it may take. Only sources wait for the program's, so whatever
// has been admitted can always finish.
type budget struct {
	limit int64
	used  atomic.Int64
	// freed has a token when use has fallen under the limit.
	freed chan struct{}
	// partial is the part of used that half-read requests have. If that is all of it, one of them is
	// favoured, and may go past the limit.
	partial  atomic.Int64
	favoured atomic.Pointer[Body]

	pacing  sync.Mutex
	isTight atomic.Bool
	// otherGCPercent is the one that is not in force.
	otherGCPercent int
}

func newBudget(limit int64) *budget {
	return &budget{limit: limit, freed: make(chan struct{}, 1), otherGCPercent: tightGCPercent}
}

func (b *budget) add(bytes int) {
	used := b.used.Add(int64(bytes))
	if used < b.limit && used-int64(bytes) >= b.limit {
		b.wake()
	}
	if used < b.limit/8 && b.isTight.Load() {
		b.paceCollector(false)
	}
}

// tightGCPercent applies when requests near the limit, where the usual room for garbage would double the memory.
// Collecting is cheap there, since payloads have no pointers.
const tightGCPercent = 5

func (b *budget) paceCollector(isTight bool) {
	b.pacing.Lock()
	defer b.pacing.Unlock()
	if b.isTight.Swap(isTight) != isTight {
		b.otherGCPercent = debug.SetGCPercent(b.otherGCPercent)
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

// reserve takes memory for a half-read request, and leaves a third for the events that requests become.
// It polls, since each waiter needs another amount.
func (b *budget) reserve(ctx context.Context, body *Body, size int) error {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		used := b.used.Load()
		if used > b.limit/2 && !b.isTight.Load() {
			b.paceCollector(true)
		}
		if used+int64(size) <= b.limit*2/3 || b.favoured.Load() == body || used <= b.partial.Load() && b.favoured.CompareAndSwap(nil, body) {
			b.add(size)
			b.partial.Add(int64(size))
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *budget) admit(body *Body) {
	b.partial.Add(-int64(cap(body.bytes)))
	b.favoured.CompareAndSwap(body, nil)
}
