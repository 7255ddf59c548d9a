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
	// IsAtLeast says that earlier letters of this cause may be counted among the OtherReasons.
	IsAtLeast bool `json:"at_least,omitempty"`
}

// OtherReasons names the row for the letters of the causes that have lost their own row.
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

// Reasons counts dead letters by component and cause. Its zero value is ready for use.
type Reasons struct {
	mu          sync.Mutex
	byComponent map[string]*causes
}

// causes has the rows of one component.
//
// When all maxCauses rows are taken, a new cause replaces the row of least weight, whose count moves to other. The new
// row inherits that weight, so that it is not the next to go. This is the Space-Saving algorithm: a cause with more
// than one in maxCauses of the letters always has a row, however late it begins.
type causes struct {
	rows  map[string]*row
	other Reason
}

type row struct {
	Reason
	// inherited is the weight of the row that this one has replaced.
	inherited int64
}

func (r *row) weight() int64 { return r.inherited + r.Count }

// Add counts dead letters.
func (r *Reasons) Add(component, reason string, count int, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byComponent == nil {
		r.byComponent = map[string]*causes{}
	}
	if r.byComponent[component] == nil {
		r.byComponent[component] = &causes{rows: map[string]*row{}, other: Reason{Component: component, Reason: OtherReasons}}
	}
	counted := r.byComponent[component].rowFor(reason)
	counted.Count += int64(count)
	counted.Last = now
}

// rowFor finds or adds the row that counts a reason.
func (c *causes) rowFor(reason string) *row {
	// Most reasons have no particulars, and so are found without the regular expression.
	if known := c.rows[reason]; known != nil {
		return known
	}
	cause := causeOf(reason)
	if known := c.rows[cause]; known != nil {
		return known
	}
	added := &row{Reason: Reason{Component: c.other.Component, Reason: strings.Clone(cause)}}
	if len(c.rows) == maxCauses {
		added.inherited = c.removeLightest()
		added.IsAtLeast = true
	}
	c.rows[added.Reason.Reason] = added
	return added
}

// removeLightest moves the row of least weight into other, and gives that weight.
func (c *causes) removeLightest() int64 {
	var lightest *row
	for _, each := range c.rows {
		if lightest == nil || each.weight() < lightest.weight() {
			lightest = each
		}
	}
	delete(c.rows, lightest.Reason.Reason)
	c.other.Count += lightest.Count
	if lightest.Last.After(c.other.Last) {
		c.other.Last = lightest.Last
	}
	return lightest.weight()
}

// List gives the reasons, the most frequent first, and the sum of their counts.
func (r *Reasons) List() (reasons []Reason, total int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reasons = []Reason{} // an empty list in JSON, not null
	for _, causes := range r.byComponent {
		for _, row := range causes.rows {
			reasons = append(reasons, row.Reason)
		}
		if causes.other.Count > 0 {
			reasons = append(reasons, causes.other)
		}
	}
	for _, reason := range reasons {
		total += reason.Count
	}
	slices.SortFunc(reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Component, b.Component), cmp.Compare(a.Reason, b.Reason))
	})
	return reasons, total
}
