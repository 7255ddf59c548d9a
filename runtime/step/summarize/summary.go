package summarize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/step/internal/keeper"
)

// Summary is one summarize step, shared by the workers that run it.
type Summary struct {
	config     Config
	definition *definition
	component  *flow.Component
	feed       *flow.Feed
	outbox     *outbox
	keeper     *keeper.Keeper
	journal    *state.Journal
	ledger     *state.Ledger
	folders    []*Folder
	running    sync.WaitGroup
	// outOfMemory is the reason for an event that has no room.
	outOfMemory string
	// openSize is the memory of the open windows.
	openSize atomic.Int64

	// Each Folder holds one of the locks while it adds an event. With event time, they all share one. The
	// fields below change only while all are held.
	locks []*sync.Mutex
	// shardLocks guard the groups, where several Folders add at the same time.
	shardLocks []paddedMutex
	// current is the window that the clock is in. It is nil with event time.
	current *window
	// timeline is nil without event time.
	timeline *timeline
	open     map[windowKey]*window
	// closed has the windows that are not yet recorded as delivered, in the order in which they are sent.
	closed []*window
	// imported has the files of version 1 whose windows are now the journal's.
	imported []string
	// isDurable says that there is a journal, or must be one.
	isDurable bool
}

// paddedMutex has a cache line to itself.
type paddedMutex struct {
	sync.Mutex
	_ [56]byte
}

// New adds a step that sends its summaries to target.
func New(g *flow.Graph, config Config, target flow.Target) *Summary {
	c := g.Component(config.Name)
	c.Claim(state.Windows, config.ID)
	s := &Summary{
		config:     config,
		definition: &definition{Every: config.Every, By: config.By, Aggregates: config.Aggregates, ByEventTime: config.Lateness > 0},
		component:  c,
		feed:       c.Feed(target),
		outbox:     newOutbox(),
		ledger:     g.State.NewLedger(),
		open:       map[windowKey]*window{},
	}
	s.outOfMemory = fmt.Sprintf("summarize: the window's groups would take more than limits.memory (%d bytes)", g.Limits.Memory)
	s.keeper = keeper.New(c, s.checkpoint)
	if s.definition.ByEventTime {
		s.timeline = newTimeline(config.Every, config.Lateness)
	}
	c.OnStart(s.restore)
	g.Go(s.closeWindowsOnTime)
	g.Go(func() {
		defer s.feed.Close()
		s.outbox.drain(s.send)
	})
	return s
}

// exclusively runs f while no Folder is adding.
func (s *Summary) exclusively(f func()) {
	for _, lock := range s.locks {
		lock.Lock()
		defer lock.Unlock()
	}
	f()
}

// openWindow adds an empty window.
func (s *Summary) openWindow(key windowKey) *window {
	w := newWindow(s.definition, key, len(s.shardLocks))
	s.adopt(w)
	return w
}

func (s *Summary) adopt(w *window) {
	s.open[w.windowKey] = w
	s.openSize.Add(w.size.Load())
}

// close ends the open windows that pass a test, oldest first. They are sent after the next checkpoint.
func (s *Summary) close(isDue func(*window) bool) {
	due := slices.DeleteFunc(slices.Collect(maps.Values(s.open)), func(w *window) bool { return !isDue(w) })
	slices.SortFunc(due, func(a, b *window) int { return cmp.Compare(a.End, b.End) })
	for _, w := range due {
		w.stage = closing
		delete(s.open, w.windowKey)
		s.openSize.Add(-w.size.Load())
		if s.timeline != nil && !w.IsLate {
			s.timeline.noteClosed(w.End)
		}
		if w.created.Load() > 0 {
			s.queue(w)
		}
	}
}

func (s *Summary) queue(w *window) {
	w.stage = closing
	s.closed = append(s.closed, w)
	s.outbox.reserve(w)
	s.keeper.Wake()
}

// closeWindowsOnTime runs until the input has ended.
func (s *Summary) closeWindowsOnTime() {
	ended := make(chan struct{})
	go func() {
		s.running.Wait()
		close(ended)
	}()
	for {
		select {
		case <-s.nextLook():
			s.exclusively(s.look)
		case <-ended:
			s.exclusively(s.finish)
			s.keeper.Save()
			s.outbox.end()
			return
		}
	}
}

func (s *Summary) nextLook() <-chan time.Time {
	switch {
	case s.timeline != nil:
		return time.After(s.timeline.period)
	case s.definition.Every == 0:
		return nil
	}
	return time.After(time.Until(time.UnixMicro(s.current.End)))
}

func (s *Summary) look() {
	if s.timeline != nil {
		s.lookAtEventTime()
		return
	}
	// A timer runs on the monotonic clock, and may fire early by the wall clock.
	if now := time.Now().UnixMicro(); now >= s.current.End {
		s.close(func(*window) bool { return true })
		s.current = s.openWindow(windowKey{End: s.definition.endOfWindowAt(now)})
	}
}

// finish sends everything if the input has ended by itself. At a stop it keeps the windows that the next start
// can go on with.
func (s *Summary) finish() {
	hasReadInput := s.component.Graph.InsteadOfSources == nil
	isOneTotal := s.definition.Every == 0 && len(s.definition.By) == 0
	w := s.current
	if hasReadInput && isOneTotal && w.created.Load() == 0 {
		// A count of no input is 0, rather than no answer.
		w.shards[0].add(digest.Digest{}, &group{by: "[]", rank: w.created.Add(1), cells: make([]cell, len(w.Aggregates))})
	}
	isStopping := s.component.Graph.InputGoesOn()
	s.close(func(w *window) bool { return !isStopping || w.Every == 0 || w.isRereadable.Load() })
}

// room is how much of the memory limit the open windows leave to the closed ones.
func (s *Summary) room() int64 { return s.component.Limits.Memory - s.openSize.Load() }

func (s *Summary) send(w *window) {
	if w.discard != nil {
		s.feed.Reject(w.summaries(), "summarize: this summary was checkpointed under an earlier definition of the step", w.discard)
		return
	}
	s.feed.Send(w.summaries(), w.provenance, ack.New(func() {
		w.isDelivered.Store(true)
		s.keeper.Wake()
	}))
}
