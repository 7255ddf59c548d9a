// Package spool is the disk buffer of a subscriber. To its publishers it is a sink, and to the subscriber a
// source with memory of its own. Reading and deleting need no free disk, so a full buffer always drains.
package spool

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/delivery"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/intake"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Config describes a buffer.
type Config struct {
	Name    string
	MaxDisk int64
	// Carry says which parts of $meta and $raw are stored with each event.
	Carry driver.Carry
	// IsCounted says that a step behind the buffer counts events, and so must not get one twice.
	IsCounted bool
	// WithholdsUndecoded keeps the bytes of a damaged part from the dead letters' sink.
	WithholdsUndecoded bool
	// Disk is nil for the buffer's own part of the state folder.
	Disk Disk
}

type spool struct {
	Config
	// once is nil unless IsCounted.
	once *once
	host *driver.Host
	dir  string
	// nameToday gives the present name of a source that may have been renamed since its events were stored.
	nameToday func(string) string
	// running ends when the program has drained or given up.
	running context.Context //nolint:containedctx // it spans the buffer's life, not a call
	// progressed has a token when delivered has moved, and freed when it has passed a whole segment.
	progressed, freed chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	// segments are those on disk, oldest first. The last takes more frames if isWriting.
	segments  []*file
	isWriting bool
	used      int64
	// isWaiting says that the writer waits for space, and isClosed that it has finished.
	isWaiting, isClosed bool
	// delivered is the place before which the subscriber has everything.
	delivered segment.Place
	// spent identifies the frames that are delivered but not yet behind the saved cursor. Stateful steps must remember
	// them until then, since a kill would send them again.
	spent []*event.Input

	// saving is held by save, and guards saved.
	saving sync.Mutex
	// saved is the place in the cursor file.
	saved segment.Place
}

// file is a segment on disk.
type file struct{ number, size int64 }

// savePeriod is the usual time between two writes of the cursor.
const savePeriod = 200 * time.Millisecond

// New puts a buffer before a target.
func New(g *flow.Graph, config Config, target flow.Target) flow.Target {
	s := &spool{Config: config, running: g.Abandoning, progressed: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
	s.nameToday = g.NameToday
	s.changed.L = &s.mu
	g.State.Claim(config.Name, state.Buffer)
	intake.Add(g, intake.Source{
		Name: config.Name, Driver: reader{s}, Format: stored{}, Readers: 1, Spooled: true, Steps: flow.Forward(target),
		WithholdsUndecoded: config.WithholdsUndecoded,
	})
	return delivery.NewSink(g, config.Name, writer{s})
}

// update runs change under the lock, and wakes the goroutines that wait on s.changed.
func (s *spool) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

// wakeAfter wakes the goroutines that wait on s.changed when ctx ends.
func (s *spool) wakeAfter(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { s.update(func() {}) })
}

func (s *spool) load(h *driver.Host) error {
	s.host = h
	if s.Disk == nil {
		path, err := h.StateDir()
		if err != nil {
			return err
		}
		s.dir = path
		s.Disk = &folder{path: path}
	}
	sizes, err := s.Disk.List()
	if err != nil {
		return err
	}
	for name, size := range sizes {
		if number, isSegment := segment.NumberOf(name); isSegment {
			s.segments = append(s.segments, &file{number, size})
			s.used += size
		}
	}
	slices.SortFunc(s.segments, func(a, b *file) int { return cmp.Compare(a.number, b.number) })
	s.delivered = s.readCursor(sizes[state.CursorName])
	h.Gauge("disk_bytes", func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.used
	})
	h.Warning(s.describeBacklog)
	h.OnExit(s.save)
	if s.IsCounted {
		err := s.loadOnce(sizes)
		if err != nil {
			return err
		}
	}
	// The cursor gets its space now, while there is some.
	err = s.writeCursor(s.delivered)
	if err != nil && !budget.IsShortage(err) {
		return err
	}
	return nil
}

func (s *spool) readCursor(size int64) segment.Place {
	const longest = 128
	cursor := make([]byte, min(size, longest))
	err := s.Disk.ReadAt(state.CursorName, cursor, 0)
	if err != nil {
		return segment.Place{}
	}
	return segment.ParseCursor(cursor)
}

func (s *spool) writeCursor(at segment.Place) error {
	err := s.Disk.Overwrite(state.CursorName, at.Cursor())
	if err == nil {
		s.saved = at
	}
	return err
}

func (s *spool) noteDelivered(at segment.Place, input *event.Input) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.Segment > s.delivered.Segment {
		wake(s.freed)
	}
	s.delivered = at
	if input != nil {
		s.spent = append(s.spent, input)
	}
	wake(s.progressed)
}

func wake(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}

// keepSaving saves the cursor at most once per savePeriod, and at once when a whole segment can be deleted.
func (s *spool) keepSaving(ctx context.Context) {
	for {
		select {
		case <-s.progressed:
		case <-ctx.Done():
			return
		}
		err := s.save()
		if err != nil {
			s.host.Fail(err)
		}
		select {
		case <-s.freed:
		case <-time.After(savePeriod):
		}
	}
}

// save records what is delivered, and deletes the segments before that. On a full disk it deletes them all the
// same: a cursor that is behind only leads to repeats.
func (s *spool) save() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	delivered := s.delivered
	inputs := s.spent
	s.spent = nil
	passed := slices.DeleteFunc(slices.Clone(s.segments), func(each *file) bool { return each.number >= delivered.Segment })
	s.mu.Unlock()
	if delivered != s.saved {
		err := s.writeCursor(delivered)
		if budget.IsShortage(err) {
			wake(s.progressed)
		} else if err != nil {
			return err
		}
	}
	if delivered == s.saved {
		for _, input := range inputs {
			s.host.State.Forget(input)
		}
	}
	for _, each := range passed {
		err := s.Disk.Remove(segment.Name(each.number))
		if err != nil {
			return err
		}
		s.update(func() {
			s.segments = s.segments[1:]
			s.used -= each.size
		})
	}
	return nil
}
