// Package stdout is the sink that writes one line per event to standard output.
package stdout

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
)

// Config is the sink's keys.
type Config struct {
	Body *flow.Expr
}

// Sink implements flow.SinkDriver.
type Sink struct {
	config Config
	isFile bool
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements flow.SinkDriver.
func (s *Sink) Open(c *flow.Component) error {
	c.UseStdout()
	info, err := os.Stdout.Stat()
	if err != nil {
		return err
	}
	s.isFile = info.Mode().IsRegular()
	// Go opens the null device for reading and writing in place of a closed stdout. Some process
	// managers do the same on purpose, so this cannot be an error.
	null, _ := os.Stat(os.DevNull)
	if flags, _ := unix.FcntlInt(uintptr(unix.Stdout), unix.F_GETFL, 0); os.SameFile(info, null) && flags&unix.O_ACCMODE == unix.O_RDWR {
		c.Log.Warn("stdout is closed or the null device, so its events go nowhere")
	}
	return nil
}

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	var lines []byte
	return func(events []event.Event) error {
		lines = lines[:0]
		for i := range events {
			lines = w.AppendLine(lines, s.config.Body, &events[i])
		}
		// An os.File finishes one Write before the next, so connections never mix their lines.
		_, err := os.Stdout.Write(lines)
		return err
	}
}

// Sync implements flow.SinkDriver.
func (s *Sink) Sync() error {
	if !s.isFile {
		return nil
	}
	return os.Stdout.Sync()
}

// Close implements flow.SinkDriver.
func (*Sink) Close() error { return nil }
