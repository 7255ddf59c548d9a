package event

import (
	"math"
	"sync/atomic"
)

// Input is a file, a partition or the like, whose records have places that are the same each time they are read.
// A step that counts uses it to know a record that comes again after a kill.
type Input struct {
	ID    string
	floor atomic.Int64
}

// Saved says that the source has durably saved this place, so that no record before it will come again. A nil
// Input ignores it.
func (in *Input) Saved(place int64) {
	if in != nil {
		in.floor.Store(place)
	}
}

// End says that none of the Input's records will come again.
func (in *Input) End() { in.Saved(math.MaxInt64) }

// Floor gives the place that was last Saved.
func (in *Input) Floor() int64 { return in.floor.Load() }

// Place gives the position of the event's record in its Origin's Input.
func (e *Event) Place() int64 { return e.Origin.Start + int64(e.Shift) }

// Order tells steps that go by event time whether a source's next events can be older than those that it has given.
type Order uint8

// The orders.
const (
	// Loose means that inputs are read side by side, so that another's older events may be a moment behind.
	Loose Order = iota
	// Strict means that there is one input, and it is read in order.
	Strict
	// Unknown means that other inputs wait to be read, whose events may have any time.
	Unknown
)
