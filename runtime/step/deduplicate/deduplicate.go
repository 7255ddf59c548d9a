// Package deduplicate is the step that drops events whose key has been seen.
package deduplicate

import (
	"math"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the step's options.
type Config struct {
	// Within is how long a key is remembered, from its first event; 0 for no end.
	Within time.Duration
	// Limit is how many events pass for each key.
	Limit int
	// MaxKeys is how many keys are remembered before the oldest is forgotten.
	MaxKeys int
}

// Seen is the keys that one worker remembers.
type Seen struct {
	context *value.Context
	within  time.Duration
	limit   uint32
	maxKeys uint32
	keys    keySet

	// cohorts says when the keys expire, which they do in the order in which they came.
	cohorts queue[cohort]
	epoch   time.Time
	// now is the time since epoch, read at a batch's first event unless clockRead.
	now       time.Duration
	clockRead bool

	component *flow.Component
	forgotten *telemetry.Counter
	// evicted is what forgotten lacks, until the batch ends.
	evicted int
}

// cohort is a run of keys that were first seen at the same time.
type cohort struct {
	seen time.Duration
	size uint32
}

// New returns the state for one worker.
func New(w *flow.Worker, config Config) *Seen {
	s := &Seen{
		context:   &w.Context,
		within:    config.Within,
		limit:     uint32(min(config.Limit, math.MaxInt32)),
		maxKeys:   uint32(min(config.MaxKeys, mostKeys)),
		epoch:     time.Now(),
		component: w.Component,
		forgotten: w.Component.Counter("keys_forgotten_early"),
	}
	// A repeat is dropped on the strength of an earlier event, which may yet be lost in a crash.
	w.AcknowledgeInOrder()
	w.AfterBatch(s.endBatch)
	return s
}

// IsRepeat counts an event with this key, and reports whether it is past the limit.
func (s *Seen) IsRepeat(key ...value.Value) bool {
	for _, part := range key {
		if part.IsNull() {
			return false
		}
	}
	if s.within > 0 && !s.clockRead {
		s.expire()
	}
	id := newKeyID(digest.Of(s.context, key...))
	known := s.keys.find(id)
	switch {
	case known == nil:
		s.remember(id)
	case known.passed >= s.limit:
		return true
	default:
		known.passed++
	}
	return false
}

func (s *Seen) expire() {
	s.now, s.clockRead = time.Since(s.epoch), true
	for s.cohorts.len() > 0 && s.now-s.cohorts.oldest().seen >= s.within {
		s.forgetOldest()
	}
}

func (s *Seen) remember(id keyID) {
	if s.keys.len() >= s.maxKeys {
		s.forgetOldest()
		s.evicted++
	}
	s.keys.add(id)
	if s.within == 0 {
		return
	}
	if s.cohorts.len() == 0 || s.cohorts.newest().seen != s.now {
		s.cohorts.push(cohort{seen: s.now})
	}
	s.cohorts.newest().size++
}

func (s *Seen) forgetOldest() {
	s.keys.removeOldest()
	if s.within == 0 {
		return
	}
	oldest := s.cohorts.oldest()
	if oldest.size--; oldest.size == 0 {
		s.cohorts.pop()
	}
}

func (s *Seen) endBatch(*ack.Ack) {
	if s.forgotten.Add(s.evicted) {
		s.component.Log.Warn("deduplicate has reached max_keys: it forgets the oldest keys, so their repeats pass", "max_keys", s.maxKeys)
	}
	s.clockRead, s.evicted = false, 0
}
