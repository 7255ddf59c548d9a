package state

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
)

// forgetAfter is how long a Ledger keeps the places of an input that nobody reads or ends.
const forgetAfter = 7 * 24 * time.Hour

// Ledger keeps a stateful step from counting a record twice when its source sends it again after a kill.
//
// It lists the records that the step has counted, and that their source has not yet checkpointed. A record is known by
// its event.Input and its "place" there, such as a file offset. The ledger is saved in the same journal sections as the
// step's state, so the two always agree. A record that led to several events is listed once for each.
//
// One goroutine may use a Ledger at a time. Its Markers may be used beside it.
type Ledger struct {
	folder  *Folder
	entries map[*event.Input]*entry
	// replays has what an earlier run has counted. It is fixed once events flow.
	replays map[*event.Input]*replay
}

// entry has the counted records of one input.
type entry struct {
	places []int64
	// floor is the input's Floor when places were last pruned. Records before it will not come again.
	floor   int64
	touched time.Time
}

// replay has the records of one input that an earlier run has counted.
type replay struct {
	// last is the highest of their places.
	last int64

	mu sync.Mutex
	// left has how many events of each record are still to be passed over.
	left map[int64]int
}

// NewLedger returns an empty Ledger. Some component must have claimed Windows or Keys, or records have no Input.
func (f *Folder) NewLedger() *Ledger {
	return &Ledger{folder: f, entries: map[*event.Input]*entry{}, replays: map[*event.Input]*replay{}}
}

// Marks are the places of some events that have been counted. The zero value is empty.
type Marks struct{ runs []run }

// run is the places of consecutive events from one input.
type run struct {
	input  *event.Input
	places []int64
}

// Add notes an event, if its records have places.
func (m *Marks) Add(e *event.Event) {
	input := e.Origin.Input
	if input == nil {
		return
	}
	if len(m.runs) == 0 || m.runs[len(m.runs)-1].input != input {
		m.runs = append(m.runs, run{input: input})
	}
	last := &m.runs[len(m.runs)-1]
	last.places = append(last.places, e.Place())
}

// IsEmpty reports whether there are none.
func (m *Marks) IsEmpty() bool { return len(m.runs) == 0 }

// Take gives the marks, and empties m.
func (m *Marks) Take() Marks {
	taken := *m
	m.runs = nil
	return taken
}

// Append appends the marks as Ledger.Load reads them.
func (m *Marks) Append(section []byte) []byte {
	section = binary.AppendUvarint(section, uint64(len(m.runs)))
	for _, r := range m.runs {
		section = appendRun(section, r, time.Now())
	}
	return section
}

func appendRun(section []byte, r run, touched time.Time) []byte {
	section = frame.AppendText(section, r.input.ID)
	section = binary.AppendVarint(section, touched.Unix())
	section = binary.AppendUvarint(section, uint64(len(r.places)))
	previous := int64(0)
	for _, place := range r.places {
		section = binary.AppendVarint(section, place-previous)
		previous = place
	}
	return section
}

// Load adds what Marks.Append or Ledger.Append wrote, as counted by an earlier run.
func (l *Ledger) Load(section *frame.Reader) {
	for runs := section.Number(); runs > 0 && !section.IsDamaged; runs-- {
		id := strings.Clone(section.Text())
		r := run{input: l.folder.Input(id)}
		touched := time.Unix(section.Signed(), 0)
		place := int64(0)
		for count := section.Number(); count > 0 && !section.IsDamaged; count-- {
			place += section.Signed()
			r.places = append(r.places, place)
		}
		if !section.IsDamaged && r.input != nil {
			l.add(r, touched)
			l.expectAgain(r)
		}
	}
}

func (l *Ledger) expectAgain(r run) {
	if l.replays[r.input] == nil {
		l.replays[r.input] = &replay{left: map[int64]int{}}
	}
	again := l.replays[r.input]
	for _, place := range r.places {
		again.left[place]++
		again.last = max(again.last, place)
	}
}

// Add takes marks whose events are now a part of the state.
func (l *Ledger) Add(marks Marks) {
	for _, r := range marks.runs {
		l.add(r, time.Now())
	}
}

func (l *Ledger) add(r run, touched time.Time) {
	if l.entries[r.input] == nil {
		l.entries[r.input] = new(entry)
	}
	known := l.entries[r.input]
	known.prune(r.input)
	known.places = append(known.places, r.places...)
	known.touched = touched
}

func (e *entry) prune(input *event.Input) {
	if floor := input.Floor(); floor != e.floor {
		e.places = slices.DeleteFunc(e.places, func(place int64) bool { return place < floor })
		e.floor = floor
	}
}

// Prune forgets the records that cannot come again.
func (l *Ledger) Prune() {
	for input, known := range l.entries {
		known.floor = -1 // so that prune does not skip places that were added since the floor last moved
		known.prune(input)
		if len(known.places) == 0 || time.Since(known.touched) > forgetAfter {
			delete(l.entries, input)
		}
	}
}

// Append appends all that may still come again, for a rewrite.
func (l *Ledger) Append(section []byte) []byte {
	l.Prune()
	section = binary.AppendUvarint(section, uint64(len(l.entries)))
	for input, known := range l.entries {
		section = appendRun(section, run{input, known.places}, known.touched)
	}
	return section
}

// Marker is one worker's view of a Ledger.
type Marker struct {
	// Marks has the events that the worker has counted since they were last taken.
	Marks
	ledger *Ledger
	// input is that of the last event, and again is ledger.replays[input]. They save a lookup for each event.
	input *event.Input
	again *replay
}

// NewMarker returns a Marker.
func (l *Ledger) NewMarker() *Marker { return &Marker{ledger: l} }

// IsReplay reports whether an earlier run has counted the event. It uses up the ledger's note of the event, so it must
// be called exactly once for each.
func (m *Marker) IsReplay(e *event.Event) bool {
	if input := e.Origin.Input; input != m.input {
		m.input = input
		m.again = m.ledger.replays[input]
	}
	if m.again == nil || e.Place() > m.again.last {
		return false
	}
	m.again.mu.Lock()
	defer m.again.mu.Unlock()
	if m.again.left[e.Place()] == 0 {
		return false
	}
	m.again.left[e.Place()]--
	return true
}
