package summarize

import (
	"cmp"
	"crypto/rand"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// shardCount is enough for workers to seldom meet.
const shardCount = 64

// windowCost and shardCost are what a window takes before it has groups, in bytes.
const (
	windowCost = 512
	shardCost  = 64
)

// windowKey tells the open windows apart.
type windowKey struct {
	// End is in Unix microseconds; 0 for none.
	End int64
	// IsLate says that it has the events that came after the window of that time had closed.
	IsLate bool
}

// stage is how far a window has come.
type stage uint8

const (
	filling stage = iota
	// A closed window is closing until the next checkpoint, and then leaving: it is in the outbox, or has been sent.
	closing
	leaving
)

// window is the groups of one period.
type window struct {
	*definition
	windowKey
	// name is random, and so differs from that of every other window in any run.
	name   string
	stage  stage
	shards []shard
	// created counts the groups, and size their bytes. events counts the events of input that resumes.
	created, size, events atomic.Int64
	// isRereadable says that it also has events of input that restarts from its beginning.
	isRereadable atomic.Bool
	// opened is the timeline's count of looks when the window was opened, and lastEvent its count of events at the
	// window's latest event.
	opened, lastEvent int

	provenance  flow.Provenance
	isDelivered atomic.Bool
	// discard, if not nil, says that its step has changed, and is settled when its summaries are dead letters.
	discard *ack.Ack
}

func newWindow(d *definition, key windowKey, shards int) *window {
	w := &window{definition: d, windowKey: key, name: rand.Text(), shards: make([]shard, shards)}
	w.size.Store(int64(windowCost + shards*shardCost))
	return w
}

type shard struct {
	groups map[digest.Digest]*group
	// unsaved has the groups whose durable cells have changed since the last checkpoint.
	unsaved []*group
}

type group struct {
	// by is the list of the values that make the group, as they were first spelled.
	by string
	// rank orders the groups by when they were first seen.
	rank  int64
	cells []cell
	// durable is what the checkpoint gets: the cells, had they seen only input that resumes. It is the
	// same array until the group is rereadable, and nil before any such input.
	durable []cell
	// rereadable says that the cells have input that restarts from its beginning.
	rereadable bool
	unsaved    bool
}

// shardOf relies on the number of shards being a power of two.
func (w *window) shardOf(id digest.Digest) int { return int(id.Hi) & (len(w.shards) - 1) }

// takeUnsaved gives the groups that have changed since it was last called.
func (w *window) takeUnsaved() (changed []*group) {
	for i := range w.shards {
		changed = append(changed, w.shards[i].unsaved...)
		w.shards[i].unsaved = w.shards[i].unsaved[:0]
	}
	for _, g := range changed {
		g.unsaved = false
	}
	return changed
}

func (w *window) durableGroups() iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for i := range w.shards {
			for _, g := range w.shards[i].groups {
				if g.durable != nil && !yield(g) {
					return
				}
			}
		}
	}
}

func (s *shard) add(id digest.Digest, g *group) {
	if s.groups == nil {
		s.groups = map[digest.Digest]*group{}
	}
	s.groups[id] = g
}

// summaries yields an event for each group of a window that no worker can reach any more.
func (w *window) summaries() iter.Seq[string] {
	return func(yield func(string) bool) {
		paths := slices.Clone(w.By)
		for _, aggregate := range w.Aggregates {
			paths = append(paths, aggregate.Path)
		}
		paths = append(paths, scan.Path{"window"}, scan.Path{"late"})
		space := event.Workspace{Table: scan.NewTable(nil)}
		bounds := w.bounds()
		draft := space.NewUnlimitedDraft(paths)
		for _, g := range w.ranked() {
			if !yield(w.summary(&space, draft, g.group, bounds)) {
				return
			}
			space.Release(event.Mark{})
		}
	}
}

// bounds gives the field window, which is null without event time.
func (w *window) bounds() value.Value {
	if !w.ByEventTime {
		return value.Null()
	}
	spell := func(at int64) string { return time.UnixMicro(at).UTC().Format(time.RFC3339Nano) }
	return value.JSON(event.Object("start", spell(w.End-w.everyMicros()), "end", spell(w.End)))
}

// rankedGroup has the rank beside the pointer, so that sorting does not read the groups.
type rankedGroup struct {
	rank int64
	*group
}

func (w *window) ranked() []rankedGroup {
	count := 0
	for i := range w.shards {
		count += len(w.shards[i].groups)
	}
	groups := make([]rankedGroup, 0, count)
	for i := range w.shards {
		for _, g := range w.shards[i].groups {
			groups = append(groups, rankedGroup{g.rank, g})
		}
	}
	slices.SortFunc(groups, func(a, b rankedGroup) int { return cmp.Compare(a.rank, b.rank) })
	return groups
}

func (w *window) summary(space *event.Workspace, draft *event.Draft, g *group, bounds value.Value) string {
	e := event.Event{JSON: "{}"}
	index := event.Slot(0)
	draft.Begin(&e)
	put := func(v value.Value) {
		if !v.IsNull() {
			draft.Put(index, v)
		}
		index++
	}
	for v := range value.JSON(g.by).Elements() {
		put(v)
	}
	for i, aggregate := range w.Aggregates {
		result := g.cells[i].result(&space.Context, aggregate.Func)
		if aggregate.Order != "" {
			result = space.Member(value.JSON(aggregate.Order), result)
		}
		put(result)
	}
	put(bounds)
	if w.IsLate {
		put(value.Bool(true))
	}
	draft.Write()
	return e.JSON
}
