package flow

import (
	"context"
	"sync/atomic"
)

// room counts bytes, and lets goroutines wait until they are under a limit.
type room struct {
	limit int64
	used  atomic.Int64
	// freed has a token when use has fallen under the limit.
	freed chan struct{}
}

func newRoom(limit int64) *room { return &room{limit: limit, freed: make(chan struct{}, 1)} }

func (r *room) add(bytes int) (used int64) {
	used = r.used.Add(int64(bytes))
	if used < r.limit && used-int64(bytes) >= r.limit {
		r.wake()
	}
	return used
}

func (r *room) wake() {
	select {
	case r.freed <- struct{}{}:
	default:
	}
}

func (r *room) wait(ctx context.Context) {
	if r.used.Load() < r.limit {
		return
	}
	defer r.wake() // pass the token to the next in line
	for r.used.Load() >= r.limit {
		select {
		case <-r.freed:
		case <-ctx.Done():
			return
		}
	}
}
