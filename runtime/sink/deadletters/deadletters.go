// Package deadletters is the sink for dead letters in the state folder.
package deadletters

import (
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
)

// Sink implements flow.SinkDriver.
type Sink struct {
	path string
	file atomic.Pointer[os.File]
}

// New returns the sink. It creates its file for the first dead letter.
func New(stateDir string) *Sink { return &Sink{path: filepath.Join(stateDir, "dead-letters.ndjson")} }

// Path is where the file is.
func (s *Sink) Path() string { return s.path }

// Used reports whether anything was written.
func (s *Sink) Used() bool { return s.file.Load() != nil }

// Open implements flow.SinkDriver.
func (*Sink) Open(*flow.Component) error { return nil }

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	var lines []byte
	return func(events []event.Event) error {
		if !s.Used() {
			file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
			if err != nil {
				return err
			}
			s.file.Store(file)
		}
		lines = lines[:0]
		for i := range events {
			lines = w.AppendLine(lines, nil, &events[i])
		}
		_, err := s.file.Load().Write(lines)
		return err
	}
}

// Sync implements flow.SinkDriver.
func (s *Sink) Sync() error { return s.file.Load().Sync() }

// Close implements flow.SinkDriver.
func (s *Sink) Close() error {
	if !s.Used() {
		return nil
	}
	return s.file.Load().Close()
}
