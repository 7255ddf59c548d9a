package flow

import (
	"fmt"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/event"
)

// Paths holds a sink's template to limits.paths, so that events cannot use up a disk's inodes or run up a
// bill for objects. The zero value has seen none.
type Paths struct {
	mu    sync.Mutex
	seen  map[uint64]struct{}
	since time.Time
}

// Admit reports false if the event's path is one too many, and the event has become a dead letter.
func (p *Paths) Admit(w *Worker, e *event.Event, path string) bool {
	limit := w.Component.Limits().Paths
	isAdmitted := p.add(xxh3.HashString(path), limit)
	if !isAdmitted {
		w.Reject(e, fmt.Sprintf("the template has named more than limits.paths (%d) within an hour", limit))
	}
	return isAdmitted
}

func (p *Paths) add(hash uint64, limit int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) >= time.Hour {
		p.seen, p.since = map[uint64]struct{}{}, time.Now()
	}
	if len(p.seen) < limit {
		p.seen[hash] = struct{}{}
	}
	_, isKnown := p.seen[hash]
	return isKnown
}
