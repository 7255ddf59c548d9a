package summarize

import (
	"cmp"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// shardCount is enough for workers to seldom meet, and for a checkpoint to hold each lock only briefly.
const shardCount = 64

// windowCost is what a window takes before it has groups, in bytes.
const windowCost = 4 << 10

// window is the groups of one period.
type window struct {
	*definition
	// end is in Unix nanoseconds; 0 for none.
	end    int64
	shards [shardCount]shard
	// created counts the groups, and size their bytes.
	created, size atomic.Int64
	// resumes says that some of the input will not come again after a restart.
	resumes atomic.Bool
	// obsolete says that the step's definition has changed since the window was checkpointed.
	obsolete bool
	// isUnsaved says that the disk had no room for it when it closed.
	isUnsaved bool
	file      checkpointFile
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

func shardOf(id digest.Digest) int { return int(id.Hi % shardCount) }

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
		space := event.Workspace{Table: scan.NewTable(paths)}
		for _, g := range w.ranked() {
			if !yield(w.summary(&space, g.group)) {
				return
			}
			space.Release(event.Mark{})
		}
	}
}

// rankedGroup has the rank beside the pointer, so that sorting follows none.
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

func (w *window) summary(space *event.Workspace, g *group) string {
	var e event.Event
	edit, index := space.Rebuild(&e), scan.Field(0)
	put := func(v value.Value) {
		if !v.IsNull() {
			edit.Put(space.Table.Node(index).Field, v) // a path that is listed twice has one field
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
	return e.JSON
}
