// Package stdout is the sink that writes one line per event to standard output.
package stdout

import (
	"context"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	Body *template.Expr
}

// Sink implements driver.Sink.
type Sink struct {
	config Config
	isFile bool
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(c *driver.Host) error {
	c.Program.UseStdout()
	info, err := os.Stdout.Stat()
	if err != nil {
		return err
	}
	s.isFile = info.Mode().IsRegular()
	// Go opens the null device for reading and writing in place of a closed stdout. Some process
	// managers do the same on purpose, so this cannot be an error.
	null, _ := os.Stat(os.DevNull)
	flags, _ := unix.FcntlInt(uintptr(unix.Stdout), unix.F_GETFL, 0)
	if os.SameFile(info, null) && flags&unix.O_ACCMODE == unix.O_RDWR {
		c.Log.Warn("stdout is closed or the null device, so its events go nowhere")
	}
	return nil
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	var lines []byte
	return func(_ context.Context, events []event.Event) error {
		for i := range events {
			lines = w.AppendLine(lines, s.config.Body, &events[i])
		}
		// An os.File finishes one Write before the next, so connections never mix their lines.
		_, err := os.Stdout.Write(lines)
		lines = driver.Reuse(lines)
		if err != nil {
			return driver.Fatal{Cause: err}
		}
		return nil
	}
}

// Sync implements driver.Sink.
func (s *Sink) Sync() error {
	if !s.isFile {
		return nil
	}
	return os.Stdout.Sync()
}

// Close implements driver.Sink.
func (*Sink) Close() error { return nil }
