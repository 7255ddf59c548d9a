// Package discard is the sink that throws events away.
package discard

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
)

// Config is the sink's keys.
type Config struct {
	// Body is evaluated as in any sink, so that swapping one for this changes no dead letter.
	Body *flow.Expr
}

// Sink implements flow.SinkDriver.
type Sink struct{ config Config }

// New returns the sink.
func New(config Config) *Sink { return &Sink{config} }

// Open implements flow.SinkDriver.
func (*Sink) Open(*flow.Component) error { return nil }

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	var line []byte
	return func(events []event.Event) error {
		for i := 0; s.config.Body != nil && i < len(events); i++ {
			line = w.AppendLine(line[:0], s.config.Body, &events[i])
		}
		return nil
	}
}

// Sync implements flow.SinkDriver.
func (*Sink) Sync() error { return nil }

// Close implements flow.SinkDriver.
func (*Sink) Close() error { return nil }
