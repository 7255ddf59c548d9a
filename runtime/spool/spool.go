// Package spool is the disk buffer of a subscriber. To its publishers it is a sink, and to the subscriber a
// source with memory of its own. Reading and deleting need no free disk, so a full buffer always drains.
package spool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/delivery"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/intake"
)

// Config describes a buffer.
type Config struct {
	Name    string
	MaxDisk int64
	Carry   driver.Carry
	// Disk is nil for the buffer's own part of the state folder.
	Disk Disk
}

type spool struct {
	Config
	host *driver.Host
	dir  string
	// running ends when the program has drained or given up.
	running context.Context //nolint:containedctx // it spans the buffer's life, not a call
	// progressed has a token when delivered has moved, and freed when it has passed a whole segment.
	progressed, freed chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	// segments are those on disk, oldest first. The last takes more frames if isWriting.
	segments  []*segment
	isWriting bool
	used      int64
	// isWaiting says that the writer waits for space, and isClosed that it has finished.
	isWaiting, isClosed bool
	// delivered is the place before which the subscriber has everything.
	delivered place

	saving sync.Mutex
	// saved is the place in the cursor file.
	saved place
}

type segment struct{ number, size int64 }

type place struct{ segment, offset int64 }

const (
	segmentEnding = ".spool"
	cursorName    = "cursor"
	// The cursor has a fixed width, so that it can be overwritten where it is.
	cursorWritten = "pipec cursor 1 %019d %019d\n"
	cursorRead    = "pipec cursor 1 %d %d\n"
	savePeriod    = 200 * time.Millisecond
)

// New puts a buffer before a target.
func New(g *flow.Graph, config Config, target flow.Target) flow.Target {
	s := &spool{Config: config, running: g.Abandoning, progressed: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
	s.changed.L = &s.mu
	intake.Add(g, intake.Source{Name: config.Name, Driver: reader{s}, Format: stored{}, Readers: 1, Spooled: true, Steps: flow.Forward(target)})
	return delivery.NewSink(g, config.Name, writer{s})
}

func segmentName(number int64) string { return fmt.Sprintf("%016d%s", number, segmentEnding) }

// update changes what the lock guards, and tells those who wait.
func (s *spool) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

// wakeAfter tells those who wait that a context has ended.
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
		if number, err := strconv.ParseInt(strings.TrimSuffix(name, segmentEnding), 10, 64); err == nil {
			s.segments = append(s.segments, &segment{number, size})
			s.used += size
		}
	}
	slices.SortFunc(s.segments, func(a, b *segment) int { return cmp.Compare(a.number, b.number) })
	s.delivered = s.readCursor(sizes[cursorName])
	h.Gauge("disk_bytes", func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.used
	})
	h.OnExit(s.save)
	// The cursor gets its space now, while there is some.
	if err := s.writeCursor(s.delivered); err != nil && !budget.IsShortage(err) {
		return err
	}
	return nil
}

// readCursor gives the start if the cursor is not whole, so that all that is on disk is sent again.
func (s *spool) readCursor(size int64) place {
	const longest = 128
	cursor := make([]byte, min(size, longest))
	if err := s.Disk.ReadAt(cursorName, cursor, 0); err != nil || !strings.HasSuffix(string(cursor), "\n") {
		return place{}
	}
	var at place
	if _, err := fmt.Sscanf(string(cursor), cursorRead, &at.segment, &at.offset); err != nil {
		return place{}
	}
	return at
}

func (s *spool) writeCursor(at place) error {
	err := s.Disk.Overwrite(cursorName, fmt.Appendf(nil, cursorWritten, at.segment, at.offset))
	if err == nil {
		s.saved = at
	}
	return err
}

func (s *spool) noteDelivered(at place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.segment > s.delivered.segment {
		wake(s.freed)
	}
	s.delivered = at
	wake(s.progressed)
}

func wake(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}

// keepSaving saves at a pace, but at once where that frees space.
func (s *spool) keepSaving(ctx context.Context) {
	for {
		select {
		case <-s.progressed:
		case <-ctx.Done():
			return
		}
		if err := s.save(); err != nil {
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
	spent := slices.DeleteFunc(slices.Clone(s.segments), func(each *segment) bool { return each.number >= delivered.segment })
	s.mu.Unlock()
	if delivered != s.saved {
		err := s.writeCursor(delivered)
		if budget.IsShortage(err) {
			wake(s.progressed)
		} else if err != nil {
			return err
		}
	}
	for _, each := range spent {
		if err := s.Disk.Remove(segmentName(each.number)); err != nil {
			return err
		}
		s.update(func() {
			s.segments = s.segments[1:]
			s.used -= each.size
		})
	}
	return nil
}
