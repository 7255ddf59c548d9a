package driver

import (
	"context"
	"errors"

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
	// Sync makes durable all that the Writers have written. It runs at the same time as they do. An error other than a
	// lack of descriptors stops the program, and leaves those events unacknowledged.
	Sync() error
	// Close follows the last Sync.
	Close() error
}

// Remote is a Sink whose Writers wait for a reply. Each call gets all the events that have queued during the last.
type Remote interface {
	Sink
	// GatherSize is how many bytes of events suit one call of a Writer.
	GatherSize() int
}

// Writer makes one attempt to deliver some events, which it must not change or keep. It returns nil if it has written
// or rejected every event. After an error, the core calls it again with the events that it has not reported through
// Output.Accept or Output.Reject. The core retries for ever, except after a Refusal or a Fatal.
type Writer func(ctx context.Context, events []event.Event) error

// Output is what the core gives to one connection of a sink.
type Output struct {
	template.Evaluator
	Host *Host
	// Accept says that the destination has an event. A Writer needs it only if it may fail afterwards.
	Accept func(e *event.Event)
	// Answered says that the destination has replied, so that a long call is not taken for a hung one.
	Answered func()
}

// Refusal is the error for a reply that blames some event of the request, without saying which. The core then sends
// smaller parts, to find the event or to learn that the destination refuses everything.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// IsRefusal reports whether an error is a Refusal, or wraps one.
func IsRefusal(err error) bool {
	_, is := errors.AsType[Refusal](err)
	return is
}

// Fatal is an error that no retry can cure. It stops the program.
type Fatal struct{ Cause error }

func (f Fatal) Error() string { return f.Cause.Error() }

func (f Fatal) Unwrap() error { return f.Cause }

// FatalUnlessShortage wraps the error of a local file as Fatal. It leaves out a lack of space or descriptors, which a
// retry may cure.
func FatalUnlessShortage(err error) error {
	if err == nil || budget.IsShortage(err) {
		return err
	}
	return Fatal{err}
}

// Confirmed is embedded by a Sink whose Writers return only when the receiver has confirmed. Its Sync and Close do
// nothing.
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
