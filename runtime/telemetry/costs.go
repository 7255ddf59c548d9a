package telemetry

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
)

// An event may bring its own source_type, so a component keeps only so many. The rest share otherTag.
const (
	maxTags    = 1024
	longestTag = 256
	otherTag   = `"other"`
)

// Costs counts a component's bytes for each source type.
type Costs struct {
	mu sync.Mutex
	// byTag is by the source type as JSON, which is empty for an event that has none.
	byTag map[string]*int64
}

// ReceivedCosts returns Costs that show as what a source has read.
func (c *Component) ReceivedCosts() *Costs {
	return c.newCosts(func(name string, bytes int64) SourceTypeStatus {
		return SourceTypeStatus{SourceType: name, ReceivedBytes: bytes}
	})
}

// SentCosts returns Costs that show as what a sink has delivered.
func (c *Component) SentCosts() *Costs {
	return c.newCosts(func(name string, bytes int64) SourceTypeStatus {
		return SourceTypeStatus{SourceType: name, SentBytes: bytes}
	})
}

func (c *Component) newCosts(describe func(name string, bytes int64) SourceTypeStatus) *Costs {
	costs := &Costs{byTag: map[string]*int64{}}
	c.Report(func(status *ComponentStatus) {
		totals := costs.byName()
		for _, name := range slices.Sorted(maps.Keys(totals)) {
			status.SourceTypes = append(status.SourceTypes, describe(name, totals[name]))
		}
	})
	return costs
}

func (c *Costs) byName() map[string]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	totals := map[string]int64{}
	for tag, bytes := range c.byTag {
		var name string
		_ = json.Unmarshal([]byte(tag), &name) // what is no string counts as no source type
		totals[name] += *bytes
	}
	return totals
}

// Add counts bytes under a source type, which is given as JSON.
func (c *Costs) Add(tag string, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byTag[tag] == nil && (len(c.byTag) >= maxTags || len(tag) > longestTag) {
		tag = otherTag
	}
	if c.byTag[tag] == nil {
		c.byTag[strings.Clone(tag)] = new(int64)
	}
	*c.byTag[tag] += bytes
}

// tallySize is how many source types a CostTally holds. A search of so few is quicker than a map.
const tallySize = 32

// CostTally is one worker's part of Costs, until its batch ends.
type CostTally struct {
	Total *Costs
	parts []cost
}

type cost struct {
	tag   string
	bytes int64
}

// Add is Costs.Add without a lock. The tag's memory must last until Flush.
func (t *CostTally) Add(tag string, bytes int) {
	for i := range t.parts {
		if t.parts[i].tag == tag {
			t.parts[i].bytes += int64(bytes)
			return
		}
	}
	if len(t.parts) == tallySize {
		t.Flush()
	}
	t.parts = append(t.parts, cost{tag, int64(bytes)})
}

// Flush adds the tally to its Total, and empties it.
func (t *CostTally) Flush() {
	for _, part := range t.parts {
		t.Total.Add(part.tag, part.bytes)
	}
	clear(t.parts)
	t.parts = t.parts[:0]
}
