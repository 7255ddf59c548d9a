// Package store is the sink of the embedded archive: zstd NDJSON in a folder for each hour.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
	"github.com/pipec-dev/pipec/runtime/internal/partition"
)

// maxFileSize keeps files small enough to copy, and to read side by side.
const maxFileSize = 256 << 20

// Config is the sink's keys.
type Config struct {
	Path string
	// Retention is 0 to keep everything.
	Retention time.Duration
}

// Sink implements driver.Sink.
type Sink struct {
	config  Config
	log     *slog.Logger
	pending durable.Pending
	closed  chan struct{}

	mu   sync.Mutex
	file *appendfile.File
	hour time.Time
	size int
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config, closed: make(chan struct{})} }

// Open implements driver.Sink.
func (s *Sink) Open(c *driver.Host) error {
	s.log = c.Log
	err := s.pending.MakeFolder(s.config.Path)
	if err != nil {
		return err
	}
	if s.config.Retention > 0 {
		s.expire()
		go s.expireUntilClosed()
	}
	return s.mendRecent()
}

func (s *Sink) at(path string) *appendfile.File {
	return &appendfile.File{Path: path, Mode: 0o640, Mend: packing.Zstd.Mender(s.log), Pending: &s.pending}
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	packer := packing.Zstd.NewPacker()
	var lines []byte
	return func(_ context.Context, events []event.Event) error {
		for i := range events {
			lines = w.AppendLine(lines, nil, &events[i])
		}
		frame, err := packer.Pack(lines)
		lines = driver.Reuse(lines)
		if err == nil {
			err = s.append(frame)
		}
		return driver.FatalUnlessShortage(err)
	}
}

func (s *Sink) append(frame []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	hour := now.Truncate(time.Hour)
	if !hour.Equal(s.hour) || s.size > maxFileSize {
		err := s.closeFile()
		if err != nil {
			return err
		}
		s.file = s.at(partition.NewFile(s.config.Path, now))
		s.hour = hour
		s.size = 0
	}
	err := s.file.Append(frame)
	if err == nil {
		s.size += len(frame)
	}
	return err
}

func (s *Sink) closeFile() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error { return s.pending.Sync() }

// Close implements driver.Sink.
func (s *Sink) Close() error {
	close(s.closed)
	return errors.Join(s.pending.Sync(), s.closeFile())
}
