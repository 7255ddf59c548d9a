package summarize

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Folder adds one worker's events to a Summary.
type Folder struct {
	summary *Summary
	worker  *flow.Worker
	lock    *sync.Mutex
	marker  *state.Marker
	// blank stands in for cells that do not exist yet.
	blank                   []cell
	changes, durableChanges []change
	// awaitsCheckpoint says that the batch in hand has changed durable cells.
	awaitsCheckpoint bool

	// With event time, these cache the last event's window, origin and track. trackedAt is the number of the look at
	// which the track was fetched, since each look may remove tracks. now is the clock's time at that fetch.
	window    *window
	origin    *event.Origin
	track     *track
	trackedAt int
	now       int64
}

// Folder connects a worker, while the graph is being wired.
func (s *Summary) Folder(w *flow.Worker) *Folder {
	if s.timeline == nil || len(s.locks) == 0 {
		s.locks = append(s.locks, &new(paddedMutex).Mutex)
	}
	n := len(s.definition.Aggregates)
	f := &Folder{
		summary:        s,
		worker:         w,
		lock:           s.locks[len(s.locks)-1],
		marker:         s.ledger.NewMarker(),
		blank:          make([]cell, n),
		changes:        make([]change, n),
		durableChanges: make([]change, n),
	}
	s.folders = append(s.folders, f)
	s.running.Add(1)
	w.AfterBatch(f.endBatch)
	w.OnClose(s.running.Done)
	return f
}

// Add folds an event into its group, with one argument for each aggregate, or makes it a dead letter.
func (f *Folder) Add(e *event.Event, by, arguments []value.Value) {
	id := digest.Of(&f.worker.Context, by...)
	f.lock.Lock()
	problem := f.fold(f.summary.current, e, id, by, arguments)
	f.lock.Unlock()
	f.account(e, problem)
}

// account counts an event as summarized, or makes it a dead letter if there is a problem.
func (f *Folder) account(e *event.Event, problem string) {
	if problem != "" {
		f.worker.Reject(e, problem)
		return
	}
	f.worker.Summarized()
	f.awaitsCheckpoint = f.awaitsCheckpoint || e.Origin.Resumes
}

// fold changes an open window, or says why it cannot. An event that an earlier run has counted changes nothing.
func (f *Folder) fold(w *window, e *event.Event, id digest.Digest, by, arguments []value.Value) (problem string) {
	s := f.summary
	resumes := e.Origin.Resumes
	if len(s.shardLocks) > 1 {
		lock := &s.shardLocks[w.shardOf(id)]
		lock.Lock()
		defer lock.Unlock()
	}
	shard := &w.shards[w.shardOf(id)]
	g := shard.groups[id]
	var label string
	growth := 0
	known := g
	if g == nil {
		label = f.worker.Encode(f.worker.List(by...))
		growth = groupCost + len(label) + cellsSize(f.blank)
		known = &group{cells: f.blank}
	}
	more, problem := f.planGroup(known, resumes, arguments)
	if problem != "" {
		return problem
	}
	isReplay := f.marker.IsReplay(e)
	if isReplay {
		return ""
	}
	hasRoom := s.grow(w, growth+more)
	if !hasRoom {
		return s.outOfMemory
	}
	if g == nil {
		g = &group{by: strings.Clone(label), rank: w.created.Add(1), cells: make([]cell, len(f.blank))}
		shard.add(id, g)
	}
	f.applyGroup(g, resumes)
	f.note(w, shard, g, e)
	return ""
}

// grow counts more memory for a window, unless that would pass the limit.
func (s *Summary) grow(w *window, bytes int) bool {
	if bytes == 0 {
		return true
	}
	total := s.openSize.Add(int64(bytes))
	if total > s.component.Limits.Memory {
		s.openSize.Add(-int64(bytes))
		return false
	}
	w.size.Add(int64(bytes))
	return true
}

// note keeps what the next checkpoint needs to know of an event.
func (f *Folder) note(w *window, shard *shard, g *group, e *event.Event) {
	if !e.Origin.Resumes {
		if !w.isRereadable.Load() {
			w.isRereadable.Store(true)
		}
		return
	}
	w.events.Add(1)
	f.marker.Add(e)
	if !g.unsaved {
		g.unsaved = true
		shard.unsaved = append(shard.unsaved, g)
	}
}

// planGroup works out the changes, and how many bytes they add.
func (f *Folder) planGroup(g *group, resumes bool, arguments []value.Value) (growth int, problem string) {
	growth, problem = f.plan(g.cells, f.changes, arguments)
	switch {
	case problem != "":
	case resumes && g.rereadable:
		durable := g.durable
		if durable == nil {
			durable = f.blank
			growth += cellsSize(f.blank)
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
		reason := c.TakeFailure()
		if reason != "" {
			return 0, "summarize " + strings.Join(aggregate.Path, ".") + ": " + reason
		}
		growth += cells[i].growth(aggregate.Func, &changes[i])
	}
	return growth, ""
}

// applyGroup makes the planned changes. The first rereadable event of a group gives its durable cells an array of their
// own, and from then on each event that resumes changes both arrays.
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
		g.durable = cloneCells(g.durable)
		g.rereadable = true
	}
	f.apply(g.cells, f.changes)
}

func (f *Folder) apply(cells []cell, changes []change) {
	for i := range cells {
		cells[i].apply(f.summary.definition.Aggregates[i].Func, &changes[i])
	}
}

// endBatch holds back the batch's acknowledgement until its changes are saved, and waits while closed windows fill the memory.
func (f *Folder) endBatch(owed *ack.Ack) {
	if f.awaitsCheckpoint {
		f.awaitsCheckpoint = false
		f.summary.keeper.SettleAfterSave(owed.Retain())
	}
	f.origin = nil
	heldUp := &f.summary.component.HeldUp
	wait := heldUp.Begin()
	defer heldUp.End(wait)
	f.summary.outbox.waitForRoom(f.summary.room)
}
