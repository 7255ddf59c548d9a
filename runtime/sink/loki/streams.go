package loki

import (
	"maps"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// idlePeriod is how long Loki counts a stream after its last entry: the default chunk_idle_period.
const idlePeriod = 30 * time.Minute

// activeStreams bounds the streams that a sink keeps open. At its own limit Loki answers 429, so that one label with
// too many values would hold up every event.
type activeStreams struct {
	limit int

	mu sync.Mutex
	// lastUse has the streams by their hash, which keeps it small however long the labels are.
	lastUse   map[uint64]time.Time
	lastSweep time.Time
}

func newActiveStreams(limit int) *activeStreams {
	return &activeStreams{limit: limit, lastUse: map[uint64]time.Time{}}
}

// admit notes the use of a stream, and reports false if there is no room for it.
func (a *activeStreams) admit(key []byte, now time.Time) bool {
	hash := xxh3.Hash(key)
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.lastSweep) >= time.Minute {
		a.lastSweep = now
		maps.DeleteFunc(a.lastUse, func(_ uint64, used time.Time) bool { return now.Sub(used) >= idlePeriod })
	}
	_, isActive := a.lastUse[hash]
	if !isActive && len(a.lastUse) >= a.limit {
		return false
	}
	a.lastUse[hash] = now
	return true
}
