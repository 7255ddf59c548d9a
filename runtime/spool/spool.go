// Package spool is the disk buffer of a subscriber. To its publishers it is a sink, and to the subscriber a source.
package spool

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// Config describes a buffer.
type Config struct {
	Name    string
	MaxDisk int64
	Carry   flow.Carry
}

type spool struct {
	config    Config
	component *flow.Component
	dir       string
	pending   durable.Pending

	mu      sync.Mutex
	changed sync.Cond
	// segments are those on disk, oldest first. The last is being written if file is not nil.
	segments []*segment
	file     *os.File
	used     int64
	// delivered is the place before which the subscriber has all, and saved the one on disk.
	delivered, saved place
	closed           bool
	saving           sync.Mutex
}

type segment struct{ number, size int64 }

type place struct{ segment, offset int64 }

const (
	segmentEnding = ".spool"
	cursorFormat  = "pipec cursor 1 %d %d\n"
)

// New puts a buffer before a target.
func New(g *flow.Graph, config Config, target flow.Target) flow.Target {
	s := &spool{config: config}
	s.changed.L = &s.mu
	g.Source(flow.Source{Name: config.Name, Driver: reader{s}, Format: stored{}, Readers: 1, Spooled: true, Steps: flow.Forward(target)})
	return g.Sink(config.Name, writer{s})
}

func (s *spool) path(number int64) string {
	return filepath.Join(s.dir, fmt.Sprintf("%016d%s", number, segmentEnding))
}

func (s *spool) load(c *flow.Component) (err error) {
	s.component = c
	if s.dir, err = c.StateDir(); err != nil {
		return err
	}
	// Without a whole cursor, all that is on disk is sent again.
	cursor, _ := os.ReadFile(filepath.Join(s.dir, "cursor"))
	if _, err := fmt.Sscanf(string(cursor), cursorFormat, &s.saved.segment, &s.saved.offset); err != nil || !strings.HasSuffix(string(cursor), "\n") {
		s.saved = place{}
	}
	s.delivered = s.saved
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		number, notSegment := strconv.ParseInt(strings.TrimSuffix(entry.Name(), segmentEnding), 10, 64)
		if info, err := entry.Info(); notSegment == nil && err == nil {
			s.segments, s.used = append(s.segments, &segment{number, info.Size()}), s.used+info.Size()
		}
	}
	c.Gauge("disk_bytes", func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.used
	})
	c.OnExit(s.save)
	return err
}

// save records what is delivered, and deletes the segments before that.
func (s *spool) save() error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.mu.Lock()
	delivered := s.delivered
	s.mu.Unlock()
	if delivered != s.saved {
		if err := durable.Replace(filepath.Join(s.dir, "cursor"), fmt.Appendf(nil, cursorFormat, delivered.segment, delivered.offset)); err != nil {
			return err
		}
	}
	s.saved = delivered
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(s.segments) > 0 && s.segments[0].number < delivered.segment; s.segments = s.segments[1:] {
		if err := os.Remove(s.path(s.segments[0].number)); err != nil {
			return err
		}
		s.used -= s.segments[0].size
		s.changed.Broadcast()
	}
	return nil
}

// writer is the flow.SinkDriver.
type writer struct{ *spool }

func (writer) Open(*flow.Component) error { return nil }

func (s writer) Connect(w *flow.Worker) flow.Writer {
	var frame []byte
	return func(events []event.Event) error {
		frame = appendFrame(frame[:0], events, &s.config.Carry, w)
		return s.append(frame)
	}
}

func (s writer) append(frame []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isFull := func() bool { return s.used > 0 && s.used+int64(len(frame)) > s.config.MaxDisk }
	// Space comes back a segment at a time, and only from one that has ended.
	if s.file != nil && (isFull() || s.last().size >= min(s.config.MaxDisk/8, 64<<20)) {
		err = s.endSegment()
	}
	for isFull() && err == nil {
		s.changed.Wait()
	}
	if s.file == nil && err == nil {
		err = s.beginSegment()
	}
	if err == nil {
		err = s.write(frame)
	}
	return err
}

func (s *spool) last() *segment { return s.segments[len(s.segments)-1] }

func (s writer) beginSegment() (err error) {
	number := s.delivered.segment + 1
	if len(s.segments) > 0 {
		number = max(number, s.last().number+1)
	}
	if s.file, err = os.OpenFile(s.path(number), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	s.pending.Created(s.file.Name())
	s.segments = append(s.segments, &segment{number: number})
	return s.write([]byte(versionLine))
}

func (s writer) write(bytes []byte) error {
	if _, err := s.file.Write(bytes); err != nil {
		return err
	}
	s.pending.Wrote(s.file.Name(), s.file)
	s.last().size, s.used = s.last().size+int64(len(bytes)), s.used+int64(len(bytes))
	s.changed.Broadcast()
	return nil
}

func (s writer) endSegment() (err error) {
	if s.file != nil {
		err, s.file = s.file.Close(), nil
	}
	s.changed.Broadcast()
	return err
}

func (s writer) Sync() error { return s.pending.Sync() }

func (s writer) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.endSegment()
}
