// Package discard is the sink that throws events away.
package discard

import (
	"context"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	// Body is evaluated as in any sink, so that swapping one for this changes no dead letter.
	Body *template.Expr
}

// Sink implements driver.Sink.
type Sink struct{ config Config }

// New returns the sink.
func New(config Config) *Sink { return &Sink{config} }

// Open implements driver.Sink.
func (*Sink) Open(*driver.Host) error { return nil }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	var line []byte
	return func(_ context.Context, events []event.Event) error {
		if s.config.Body == nil {
			return nil
		}
		for i := range events {
			line = w.AppendLine(driver.Reuse(line), s.config.Body, &events[i])
		}
		return nil
	}
}

// Sync implements driver.Sink.
func (*Sink) Sync() error { return nil }

// Close implements driver.Sink.
func (*Sink) Close() error { return nil }
