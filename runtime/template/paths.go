package template

import (
	"fmt"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/event"
)

// Paths enforces limits.paths on a sink's template, so that events cannot use up a disk's inodes or run up a bill for
// objects.
type Paths struct {
	// Limit is how many different paths may be used within an hour.
	Limit int

	mu    sync.Mutex
	seen  map[uint64]struct{}
	since time.Time
}

// Admit reports false if the event's path is one too many, and the event has become a dead letter.
func (p *Paths) Admit(w *Evaluator, e *event.Event, path string) bool {
	isAdmitted := p.add(xxh3.HashString(path))
	if !isAdmitted {
		w.Reject(e, fmt.Sprintf("the template has named more than limits.paths (%d) within an hour", p.Limit))
	}
	return isAdmitted
}

func (p *Paths) add(hash uint64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) >= time.Hour {
		p.seen = map[uint64]struct{}{}
		p.since = time.Now()
	}
	if len(p.seen) < p.Limit {
		p.seen[hash] = struct{}{}
	}
	_, isKnown := p.seen[hash]
	return isKnown
}
