// Package summarize is the step that folds events into one for each group and window.
//
// A Summary is one step, and each worker adds events to it through a Folder. The Summary holds windows, a window holds
// a group for each value of `by`, and a group holds a cell for each aggregate.
//
// Input is of two kinds. Input that "resumes" goes on after a restart where it was acknowledged, so what it has added
// is saved in a journal first; each such save is a "checkpoint". "Rereadable" input, such as stdin, starts from its
// beginning in each run, so what it has added is never saved.
//
// A "look" is a timer's periodic check for windows to close.
package summarize

import (
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/state"
)

// Config is the step's definition.
type Config struct {
	// Name is the component that the step belongs to.
	Name string
	ID   state.StepID
	// Every is the length of a window; 0 for one window that ends with the input.
	Every time.Duration
	// Lateness is 0 if windows follow the clock, and not the time that Folder.AddAt is given.
	Lateness   time.Duration
	By         []scan.Path
	Aggregates []Aggregate
}

// Aggregate is one field of a summary.
type Aggregate struct {
	Path scan.Path `json:"path"`
	Func Func      `json:"func"`
	// Order, if not empty, is the JSON list of an ordered enum, and the arguments are ranks in it.
	Order string `json:"order,omitempty"`
}

// Func is an aggregate function. Checkpoints store its number, so new ones go last.
type Func uint8

// The functions. All but CountEvents skip nulls.
const (
	CountEvents Func = iota
	Count
	CountDistinct
	Sum
	Min
	Max
	Mean
	First
	Last
	Distinct
)

var funcNames = [...]string{"count", "count", "count_distinct", "sum", "min", "max", "mean", "first", "last", "distinct"}

// String gives the function's name in a spec.
func (f Func) String() string { return funcNames[f] }

func (f Func) keepsSet() bool { return f == CountDistinct || f == Distinct }

// definition is what a checkpoint needs to be read without the spec that wrote it.
type definition struct {
	Every       time.Duration `json:"every_ns,omitempty"`
	By          []scan.Path   `json:"by,omitempty"`
	Aggregates  []Aggregate   `json:"aggregates,omitempty"`
	ByEventTime bool          `json:"by_event_time,omitempty"`
}

// isKnown reports whether this program has all the functions that the definition names. A later version may add some.
func (d *definition) isKnown() bool {
	return !slices.ContainsFunc(d.Aggregates, func(a Aggregate) bool { return a.Func > Distinct })
}

func (d *definition) equals(other *definition) bool {
	return d.Every == other.Every && d.ByEventTime == other.ByEventTime && slices.EqualFunc(d.By, other.By, slices.Equal) &&
		slices.EqualFunc(d.Aggregates, other.Aggregates, func(a, b Aggregate) bool {
			return a.Func == b.Func && slices.Equal(a.Path, b.Path)
		})
}

func (d *definition) everyMicros() int64 { return max(d.Every.Microseconds(), 1) }

// endOfWindowAt gives the first multiple of Every after a time, in Unix microseconds; 0 if windows have no end.
func (d *definition) endOfWindowAt(at int64) int64 {
	if d.Every == 0 {
		return 0
	}
	every := d.everyMicros()
	intoWindow := (at%every + every) % every // also before 1970
	return at - intoWindow + every
}
