// Package deadletters is the sink for dead letters in the state folder.
package deadletters

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/retry"
)

const (
	// maxSize keeps a flood of bad input from filling the disk.
	maxSize    = 1 << 30
	fileMode   = 0o600
	pollPeriod = 100 * time.Millisecond
)

// Sink implements driver.Sink.
type Sink struct {
	pending durable.Pending
	used    atomic.Bool
	file    appendfile.File
	// writing is held while the file changes.
	writing     sync.Mutex
	isBeingRead atomic.Bool
}

// New returns the sink. It creates its file for the first dead letter.
func New(stateDir string) *Sink {
	s := new(Sink)
	s.file = appendfile.File{Path: filepath.Join(stateDir, "dead-letters.ndjson"), Mode: fileMode, Mend: appendfile.EndLine, Pending: &s.pending}
	return s
}

// Path is where the file is.
func (s *Sink) Path() string { return s.file.Path }

// Used reports whether anything was written.
func (s *Sink) Used() bool { return s.used.Load() }

// Open implements driver.Sink.
func (*Sink) Open(*driver.Host) error { return nil }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	var lines []byte
	return func(ctx context.Context, events []event.Event) error {
		err := s.awaitRoom(ctx, w.Host)
		if err != nil {
			return err
		}
		for i := range events {
			lines = w.AppendLine(lines, nil, &events[i])
		}
		s.writing.Lock()
		err = s.file.Append(lines)
		s.writing.Unlock()
		lines = driver.Reuse(lines)
		if err == nil {
			s.used.Store(true)
		}
		return driver.FatalUnlessShortage(err)
	}
}

// awaitRoom lets the file go past its cap at a stop, for the letters of input that cannot come again.
func (s *Sink) awaitRoom(ctx context.Context, h *driver.Host) error {
	for s.isFull() && h.Stopping.Err() == nil {
		h.Trouble(fmt.Errorf("%s has reached 1 GiB, so input that has dead letters waits until they are replayed, or it is moved away or truncated", s.Path()))
		err := retry.Sleep(ctx, pollPeriod)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Sink) isFull() bool {
	info, err := os.Stat(s.Path())
	limit := int64(maxSize)
	if s.isBeingRead.Load() {
		limit *= 2 // a replay frees room only at its end, and may have to write letters before
	}
	return err == nil && info.Size() >= limit
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error { return s.pending.Sync() }

// Close implements driver.Sink.
func (s *Sink) Close() error { return s.file.Close() }
