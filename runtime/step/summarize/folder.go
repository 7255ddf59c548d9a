package summarize

import (
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Folder adds one worker's events to a Summary.
type Folder struct {
	summary *Summary
	worker  *flow.Worker
	// blank stands in for cells that do not exist yet.
	blank                   []cell
	changes, durableChanges []change
	// awaitsCheckpoint says that the batch in hand has changed durable cells.
	awaitsCheckpoint bool
}

// Folder connects a worker, while the graph is being wired.
func (s *Summary) Folder(w *flow.Worker) *Folder {
	n := len(s.definition.Aggregates)
	f := &Folder{summary: s, worker: w, blank: make([]cell, n), changes: make([]change, n), durableChanges: make([]change, n)}
	s.folders.Add(1)
	w.AfterBatch(f.endBatch)
	w.OnClose(s.folders.Done)
	return f
}

// Add folds an event into its group, with one argument for each aggregate, or makes it a dead letter.
func (f *Folder) Add(e *event.Event, by, arguments []value.Value) {
	id := digest.Of(&f.worker.Context, by...)
	lock := &f.summary.locks[shardOf(id)]
	lock.Lock()
	problem := f.fold(id, e.Origin.Resumes, by, arguments)
	lock.Unlock()
	if problem != "" {
		f.worker.Reject(e, problem)
		return
	}
	f.worker.Summarized()
	f.awaitsCheckpoint = f.awaitsCheckpoint || e.Origin.Resumes
}

// fold changes the open window, or says why it cannot.
func (f *Folder) fold(id digest.Digest, resumes bool, by, arguments []value.Value) (problem string) {
	open := f.summary.open
	shard := &open.shards[shardOf(id)]
	g := shard.groups[id]
	var label string
	growth, known := 0, g
	if g == nil {
		label = f.worker.Encode(f.worker.List(by...))
		growth, known = groupCost+len(label)+cellsSize(f.blank), &group{cells: f.blank}
	}
	more, problem := f.planGroup(known, resumes, arguments)
	if problem != "" {
		return problem
	}
	if growth += more; growth > 0 && open.size.Add(int64(growth)) > f.summary.memory {
		open.size.Add(-int64(growth))
		return fmt.Sprintf("summarize: the window's groups would take more than limits.memory (%d bytes)", f.summary.memory)
	}
	if g == nil {
		g = &group{by: strings.Clone(label), rank: open.created.Add(1), cells: make([]cell, len(f.blank))}
		shard.add(id, g)
	}
	f.applyGroup(g, resumes)
	if resumes && !g.unsaved {
		g.unsaved, shard.unsaved = true, append(shard.unsaved, g)
		open.resumes.Store(true)
	}
	return ""
}

// planGroup works out the changes, and how many bytes they add.
func (f *Folder) planGroup(g *group, resumes bool, arguments []value.Value) (growth int, problem string) {
	growth, problem = f.plan(g.cells, f.changes, arguments)
	switch {
	case problem != "":
	case resumes && g.rereadable:
		durable := g.durable
		if durable == nil {
			durable, growth = f.blank, growth+cellsSize(f.blank)
		}
		more, problem := f.plan(durable, f.durableChanges, arguments)
		return growth + more, problem
	case !resumes && !g.rereadable:
		growth += cellsSize(g.durable)
	}
	return growth, problem
}

func (f *Folder) plan(cells []cell, changes []change, arguments []value.Value) (growth int, problem string) {
	c := &f.worker.Context
	for i := range cells {
		aggregate := &f.summary.definition.Aggregates[i]
		changes[i] = cells[i].plan(c, aggregate.Func, arguments[i])
		if reason := c.TakeFailure(); reason != "" {
			return 0, "summarize " + strings.Join(aggregate.Path, ".") + ": " + reason
		}
		growth += cells[i].growth(aggregate.Func, &changes[i])
	}
	return growth, ""
}

func (f *Folder) applyGroup(g *group, resumes bool) {
	switch {
	case resumes && g.rereadable:
		if g.durable == nil {
			g.durable = make([]cell, len(g.cells))
		}
		f.apply(g.durable, f.durableChanges)
	case resumes:
		g.durable = g.cells
	case !g.rereadable:
		g.durable, g.rereadable = cloneCells(g.durable), true
	}
	f.apply(g.cells, f.changes)
}

func (f *Folder) apply(cells []cell, changes []change) {
	for i := range cells {
		cells[i].apply(f.summary.definition.Aggregates[i].Func, &changes[i])
	}
}

func (f *Folder) endBatch(owed *ack.Ack) {
	if f.awaitsCheckpoint {
		f.awaitsCheckpoint = false
		f.summary.settleAfterCheckpoint(owed.Retain())
	}
	f.summary.outbox.waitForRoom(f.summary.room)
}
