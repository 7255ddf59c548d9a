package telemetry

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
)

// typeCount is how many values an event.TypeNumber has.
const typeCount = math.MaxUint8 + 1

// longestTypeName bounds the memory for names, since senders can choose them.
const longestTypeName = 256

// SourceTypes gives out the numbers of a program's source types. It is safe for concurrent use.
type SourceTypes struct {
	mu sync.RWMutex
	// names is indexed by number.
	names   []string
	numbers map[string]event.TypeNumber
	// used is len(names), for readers that take no lock.
	used atomic.Int32
}

// NewSourceTypes returns SourceTypes that have only the fixed numbers.
func NewSourceTypes() *SourceTypes {
	t := &SourceTypes{
		names: []string{
			event.Untagged:        "",
			event.DeadLetterType:  "(dead letters)",
			event.SummaryType:     "(summaries)",
			event.DiscardedType:   "(discarded)",
			event.UndecodableType: "(undecodable)",
			event.UnstoredType:    "(type not stored)",
			event.OtherType:       "(other types)",
		},
		numbers: map[string]event.TypeNumber{"": event.Untagged},
	}
	t.used.Store(int32(len(t.names)))
	return t
}

// Number gives the number for a name, and assigns one if the name is new. It takes a lock, so callers keep the result.
func (t *SourceTypes) Number(name string) event.TypeNumber {
	number, isKnown := t.Known(name)
	if isKnown {
		return number
	}
	// In parentheses, a name could be the same as a fixed one, and the metrics would have two series with equal labels.
	if len(name) > longestTypeName || strings.HasPrefix(name, "(") && strings.HasSuffix(name, ")") {
		return event.OtherType
	}
	return t.assign(strings.Clone(name))
}

// Known gives the number that a name already has, or event.UnstoredType and false. It is for names that come from an
// event's own fields: those may hold anything, and must not become labels of the metrics.
func (t *SourceTypes) Known(name string) (number event.TypeNumber, isKnown bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	number, isKnown = t.numbers[name]
	if !isKnown {
		return event.UnstoredType, false
	}
	return number, true
}

func (t *SourceTypes) assign(name string) event.TypeNumber {
	t.mu.Lock()
	defer t.mu.Unlock()
	if number, isKnown := t.numbers[name]; isKnown {
		return number // another goroutine was first
	}
	if len(t.names) == typeCount {
		return event.OtherType
	}
	number := event.TypeNumber(len(t.names))
	t.names = append(t.names, name)
	t.numbers[name] = number
	t.used.Store(int32(len(t.names)))
	return number
}

// TypeBytes counts a component's bytes for each source type.
type TypeBytes struct {
	types  *SourceTypes
	totals [typeCount]atomic.Int64
}

// Unreported returns TypeBytes that show in no status.
func (t *SourceTypes) Unreported() *TypeBytes { return &TypeBytes{types: t} }

// ReceivedBy returns TypeBytes that show in a source's status as what it has read.
func (t *SourceTypes) ReceivedBy(c *Component) *TypeBytes {
	return t.newTypeBytes(c, func(name string, bytes int64) SourceTypeStatus {
		return SourceTypeStatus{SourceType: name, ReceivedBytes: bytes}
	})
}

// SentBy returns TypeBytes that show in a sink's status as what it has delivered.
func (t *SourceTypes) SentBy(c *Component) *TypeBytes {
	return t.newTypeBytes(c, func(name string, bytes int64) SourceTypeStatus {
		return SourceTypeStatus{SourceType: name, SentBytes: bytes}
	})
}

func (t *SourceTypes) newTypeBytes(c *Component, describe func(name string, bytes int64) SourceTypeStatus) *TypeBytes {
	counts := &TypeBytes{types: t}
	c.Report(func(status *ComponentStatus) {
		t.mu.RLock()
		defer t.mu.RUnlock()
		for number, name := range t.names {
			bytes := counts.totals[number].Load()
			if bytes > 0 && event.TypeNumber(number) != event.DeadLetterType {
				status.SourceTypes = append(status.SourceTypes, describe(name, bytes))
			}
		}
		slices.SortFunc(status.SourceTypes, func(a, b SourceTypeStatus) int { return cmp.Compare(a.SourceType, b.SourceType) })
	})
	return counts
}

// TypeTally is one worker's part of a TypeBytes, until its batch ends. It is indexed by event.TypeNumber.
type TypeTally [typeCount]int64

// MoveTo adds the tally to the totals, empties it, and gives its sum over all types.
func (t *TypeTally) MoveTo(total *TypeBytes) (sum int64) {
	used := t[:total.types.used.Load()]
	for number, bytes := range used {
		addIfAny(&total.totals[number], bytes)
		sum += bytes
	}
	clear(used)
	return sum
}
