package flow

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// budget is the room for a program's events in flight. Only sources wait for it, so whatever has been
// admitted can always finish.
type budget struct {
	*room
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
	return &budget{room: newRoom(limit), otherGCPercent: tightGCPercent}
}

func (b *budget) add(bytes int) {
	if used := b.room.add(bytes); used < b.limit/8 && b.isTight.Load() {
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

// reserve takes memory for a half-read request, and leaves a third for the events that requests become.
// It polls, since each waiter needs another amount.
func (b *budget) reserve(body *Body, size int, deadline time.Time) bool {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		used := b.used.Load()
		if used > b.limit/2 && !b.isTight.Load() {
			b.paceCollector(true)
		}
		if used+int64(size) <= b.limit*2/3 || b.favoured.Load() == body || used <= b.partial.Load() && b.favoured.CompareAndSwap(nil, body) {
			b.add(size)
			b.partial.Add(int64(size))
			return true
		} else if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
}

func (b *budget) admit(body *Body) {
	b.partial.Add(-int64(cap(body.bytes)))
	b.favoured.CompareAndSwap(body, nil)
}
