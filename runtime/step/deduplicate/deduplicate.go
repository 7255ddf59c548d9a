// Package deduplicate is the step that drops events whose key has been seen.
//
// A Step is one step of a spec. Each of its workers, a "lane", has a Seen with its own memory of keys. A "pass" is the
// change that an event which is let through makes to that memory. The Step writes the passes to a journal, and replays
// them at the next start.
package deduplicate

import (
	"log/slog"
	"math"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the step's options.
type Config struct {
	ID state.StepID
	// Within is how long a key is remembered, from its first event; 0 for no end.
	Within time.Duration
	// ByEventTime says that Within counts in the events' own time.
	ByEventTime bool
	// Limit is how many events pass for each key.
	Limit int
	// MaxKeys is how many keys are remembered before the oldest is forgotten.
	MaxKeys int
	// Fields is set if the key is made only of plain fields. A worker can then compute the keys of events ahead of time.
	Fields []scan.Field
}

// Seen is the keys that one worker remembers.
type Seen struct {
	step   *Step
	lane   int
	worker *flow.Worker
	limit  uint32
	memory *memory
	marker *state.Marker
	// passes has what the batch in hand has changed of the keys that are kept across restarts.
	passes []pass
	// now is the time of the batch in hand, or 0 before its first event.
	now     int64
	outlook outlook
}

// Seen connects a worker, while the graph is being wired.
func (st *Step) Seen(w *flow.Worker) *Seen {
	st.join(w.Component)
	s := &Seen{
		step:   st,
		lane:   len(st.lanes),
		worker: w,
		limit:  uint32(min(st.config.Limit, math.MaxInt32)),
		memory: newMemory(st.config),
		marker: st.ledger.NewMarker(),
	}
	st.lanes = append(st.lanes, s)
	// A repeat must not be acknowledged before the event that it repeats is delivered, or a crash could lose both.
	w.AcknowledgeInOrder()
	w.AfterBatch(s.endBatch)
	return s
}

func hasNull(key []value.Value) bool {
	for _, part := range key {
		if part.IsNull() {
			return true
		}
	}
	return false
}

// IsRepeat counts an event with this key, and reports whether it is past the limit.
func (s *Seen) IsRepeat(e *event.Event, key ...value.Value) bool {
	if hasNull(key) {
		return false
	}
	if s.now == 0 {
		s.now = clock()
		s.memory.expire(s.now)
	}
	return s.count(e, s.now, key)
}

// IsRepeatAt is IsRepeat for a step with event time. It also reports true for an event that has no time, and
// has become a dead letter.
func (s *Seen) IsRepeatAt(e *event.Event, when value.Value, key ...value.Value) bool {
	at, problem := instant.OfEvent(&s.worker.Context, when)
	if problem != "" {
		s.worker.Reject(e, "deduplicate: "+problem)
		return true
	}
	return !hasNull(key) && s.count(e, at, key)
}

func (s *Seen) count(e *event.Event, at int64, key []value.Value) (isRepeat bool) {
	if e.Origin.Input != nil {
		// A record that an earlier run has counted was also delivered or dropped by that run.
		isReplay := s.marker.IsReplay(e)
		if isReplay {
			return true
		}
		s.marker.Add(e)
	}
	id := s.identify(e, key)
	known := s.memory.find(id, at)
	change := pass{id: id}
	switch {
	case known == nil:
		change = pass{id: id, passed: 1, at: at}
		s.memory.remember(change)
	case known.passed >= s.limit:
		return !s.worker.Entry().IsExempt
	default:
		known.passed++
	}
	s.worker.Entry().IsCounted = true
	if e.Origin.Resumes {
		s.passes = append(s.passes, change)
	}
	return false
}

// endBatch has the batch's keys saved once its events are delivered. Were they saved earlier, a kill could make
// an event a repeat of itself.
func (s *Seen) endBatch(*ack.Ack) {
	if evicted := s.memory.evicted; evicted > 0 {
		const warning = "deduplicate has reached max_keys: it forgets the oldest keys, so their repeats pass"
		s.worker.Component.Warn("keys_forgotten_early", evicted, warning, slog.Int("max_keys", s.step.config.MaxKeys))
	}
	s.memory.evicted = 0
	s.now = 0
	s.outlook.wait = 0
	// Once any keys are saved, even a batch of only repeats waits for a save, since the keys that it matched may be unsaved.
	if len(s.passes) == 0 && s.marker.IsEmpty() && !s.step.isDurable.Load() {
		return
	}
	s.step.isDurable.Store(true)
	changes := commit{lane: s.lane, passes: s.passes, marks: s.marker.Take()}
	s.passes = make([]pass, 0, len(changes.passes))
	s.worker.AfterDelivery(func(input *ack.Ack) { s.step.commit(changes, input) })
}

var epoch = time.Now()

// clock gives Unix microseconds, and never goes back within a run.
func clock() int64 { return epoch.UnixMicro() + time.Since(epoch).Microseconds() }
