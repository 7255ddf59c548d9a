// Package deadletters is the sink for dead letters in the state folder.
package deadletters

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

const (
	// maxSize keeps a flood of bad input from filling the disk.
	maxSize    = 1 << 30
	pollPeriod = 100 * time.Millisecond
)

// Sink implements flow.SinkDriver.
type Sink struct {
	pending durable.Pending
	used    atomic.Bool

	mu   sync.Mutex
	file appendfile.File
}

// New returns the sink. It creates its file for the first dead letter.
func New(stateDir string) *Sink {
	s := new(Sink)
	s.file = appendfile.File{Path: filepath.Join(stateDir, "dead-letters.ndjson"), Mode: 0o600, Mend: appendfile.EndLine, Pending: &s.pending}
	return s
}

// Path is where the file is.
func (s *Sink) Path() string { return s.file.Path }

// Used reports whether anything was written.
func (s *Sink) Used() bool { return s.used.Load() }

// Open implements flow.SinkDriver.
func (*Sink) Open(*flow.Component) error { return nil }

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	var lines []byte
	return func(events []event.Event) error {
		lines = lines[:0]
		for i := range events {
			lines = w.AppendLine(lines, nil, &events[i])
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.waitForRoom(w.Component.Log)
		if err := s.file.Append(lines); err != nil {
			return err
		}
		s.used.Store(true)
		return nil
	}
}

func (s *Sink) waitForRoom(log *slog.Logger) {
	if !s.isFull() {
		return
	}
	log.Warn("the dead-letter file has reached 1 GiB, and holds up what feeds it until it is moved away or truncated", "file", s.Path())
	for s.isFull() {
		time.Sleep(pollPeriod)
	}
}

func (s *Sink) isFull() bool {
	info, err := os.Stat(s.Path())
	return err == nil && info.Size() >= maxSize
}

// Sync implements flow.SinkDriver.
func (s *Sink) Sync() error { return s.pending.Sync() }

// Close implements flow.SinkDriver.
func (s *Sink) Close() error { return s.file.Close() }
