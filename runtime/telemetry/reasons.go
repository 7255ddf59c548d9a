package telemetry

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Reason is why some events have lately become dead letters.
type Reason struct {
	Component string    `json:"component"`
	Reason    string    `json:"reason"`
	Count     int64     `json:"count"`
	Last      time.Time `json:"last"`
}

const maxReasons = 20

// Reasons has the latest reasons for dead letters.
type Reasons struct {
	mu     sync.Mutex
	recent []Reason
}

// Add counts dead letters.
func (r *Reasons) Add(component, reason string, count int, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.recent, func(known Reason) bool { return known.Reason == reason && known.Component == component })
	if i < 0 {
		sortNewestFirst(r.recent)
		i = min(len(r.recent), maxReasons-1)
		r.recent = append(r.recent[:i], Reason{Component: component, Reason: strings.Clone(reason)})
	}
	r.recent[i].Count += int64(count)
	r.recent[i].Last = now
}

func sortNewestFirst(recent []Reason) {
	slices.SortFunc(recent, func(a, b Reason) int { return b.Last.Compare(a.Last) })
}

// List gives the reasons, newest first.
func (r *Reasons) List() []Reason {
	r.mu.Lock()
	defer r.mu.Unlock()
	listed := append([]Reason{}, r.recent...)
	sortNewestFirst(listed)
	return listed
}
