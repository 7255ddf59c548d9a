package delivery

import "sync/atomic"

// room counts bytes, and lets goroutines wait until they are under a limit.
type room struct {
	limit int64
	used  atomic.Int64
	// freed has a token when use has fallen under the limit.
	freed chan struct{}
}

func newRoom(limit int) *room { return &room{limit: int64(limit), freed: make(chan struct{}, 1)} }

func (r *room) add(bytes int) {
	used := r.used.Add(int64(bytes))
	if used < r.limit && used-int64(bytes) >= r.limit {
		wake(r.freed)
	}
}

func (r *room) wait() {
	if r.used.Load() < r.limit {
		return
	}
	defer wake(r.freed) // pass the token to the next in line
	for r.used.Load() >= r.limit {
		<-r.freed
	}
}

// wake signals a channel of capacity 1 without blocking. A signal that is already pending is enough.
func wake(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}
