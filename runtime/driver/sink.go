package driver

import (
	"context"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Sink is a destination.
type Sink interface {
	// Open runs before any source starts.
	Open(h *Host) error
	// Connect gives the Writer for one connection. Connections write at the same time.
	Connect(out *Output) Writer
	// Sync makes durable all that Writers have written. It runs beside them. An error other than a lack of
	// descriptors stops the program, and leaves all that unacknowledged.
	Sync() error
	// Close follows the last Sync.
	Close() error
}

// Remote is a Sink whose Writers wait for a reply. They are given all that has gathered meanwhile.
type Remote interface {
	Sink
	// GatherSize is how many bytes of events suit one call of a Writer.
	GatherSize() int
}

// Writer makes one attempt at some events, which it must not change or keep. Without an error, it has written
// each or rejected it. After an error the core tries again with those that it has neither accepted nor
// rejected through its Output, for ever: but see Refusal and Fatal.
type Writer func(ctx context.Context, events []event.Event) error

// Output is one connection's side of the core.
type Output struct {
	template.Evaluator
	Host *Host
	// Accept says that the destination has an event. A Writer needs it only if it may fail afterwards.
	Accept func(e *event.Event)
	// Answered says that the destination has replied, so that a long call is not taken for a hung one.
	Answered func()
}

// Refusal is the error of a destination that blames one of the events that it was sent. The core finds out
// which, or that the destination is at fault after all.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Fatal is an error that no retry can cure. It stops the program.
type Fatal struct{ Cause error }

func (f Fatal) Error() string { return f.Cause.Error() }

func (f Fatal) Unwrap() error { return f.Cause }

// FatalUnlessShortage is for the errors of a local file, of which only a lack of space or descriptors passes.
func FatalUnlessShortage(err error) error {
	if err == nil || budget.IsShortage(err) {
		return err
	}
	return Fatal{err}
}

// Confirmed is the Sync and Close of a Sink whose Writers return only when the receiver has confirmed.
type Confirmed struct{}

// Sync implements Sink.
func (Confirmed) Sync() error { return nil }

// Close implements Sink.
func (Confirmed) Close() error { return nil }

// LargestReused is the size above which Reuse lets go of a buffer.
const LargestReused = 6 << 20

// Reuse empties a buffer for the next batch, and lets go of one that a very large event has grown.
func Reuse(buffer []byte) []byte {
	if cap(buffer) > LargestReused {
		return nil
	}
	return buffer[:0]
}
