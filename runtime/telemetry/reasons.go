package telemetry

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Reason counts a component's dead letters that have one cause.
type Reason struct {
	Component string    `json:"component"`
	Reason    string    `json:"reason"`
	Count     int64     `json:"count"`
	Last      time.Time `json:"last"`
}

// OtherReasons names the row for the causes that come after a component's first maxCauses.
const OtherReasons = "other reasons"

// These bound the memory of each component's reasons.
const (
	maxCauses    = 50
	longestCause = 1024
)

// particulars matches the numbers that differ between records with the same fault: an offset, a size or an index.
var particulars = regexp.MustCompile(`(at byte |has |\[)\d+`)

// causeOf gives a reason with N in the place of its particulars.
func causeOf(reason string) string {
	reason = reason[:min(len(reason), longestCause)]
	return particulars.ReplaceAllString(reason, "${1}N")
}

// Reasons counts every dead letter since the start, by component and cause.
type Reasons struct {
	mu sync.Mutex
	// rows is by component, and then by cause.
	rows map[string]map[string]*Reason
}

// Add counts dead letters.
func (r *Reasons) Add(component, reason string, count int, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	row := r.rows[component][reason]
	if row == nil {
		row = r.rowFor(component, causeOf(reason))
	}
	row.Count += int64(count)
	row.Last = now
}

// rowFor finds or adds the row that counts a cause. The caller holds the lock.
func (r *Reasons) rowFor(component, cause string) *Reason {
	if r.rows == nil {
		r.rows = map[string]map[string]*Reason{}
	}
	if r.rows[component] == nil {
		r.rows[component] = map[string]*Reason{}
	}
	rows := r.rows[component]
	if rows[cause] == nil && len(rows) >= maxCauses {
		cause = OtherReasons
	}
	if rows[cause] == nil {
		cause = strings.Clone(cause)
		rows[cause] = &Reason{Component: component, Reason: cause}
	}
	return rows[cause]
}

// List gives the reasons, the most frequent first, and the sum of their counts.
func (r *Reasons) List() (reasons []Reason, total int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reasons = []Reason{}
	for _, rows := range r.rows {
		for _, row := range rows {
			reasons = append(reasons, *row)
			total += row.Count
		}
	}
	slices.SortFunc(reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Component, b.Component), cmp.Compare(a.Reason, b.Reason))
	})
	return reasons, total
}
