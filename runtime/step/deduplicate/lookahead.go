package deduplicate

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

const (
	// lookAheadEvents is about how many reads of memory a processor can wait for at once.
	lookAheadEvents = 32
	// cachedKeys is about how many keys stay in a core's cache anyway.
	cachedKeys = 16 << 10
)

// outlook has the IDs of the next events in a worker's batch.
type outlook struct {
	ids [lookAheadEvents]keyID
	// left is how many events the batch had left at the first of them.
	left int
	// wait is how many events must reach this step before it looks ahead again. If an earlier step drops most events,
	// this bounds the IDs that are computed in vain.
	wait int
}

// identify gives the ID of an event's key. In a large set each search would wait for memory, so it looks ahead,
// and fetches what the next searches need all at once.
func (s *Seen) identify(e *event.Event, key []value.Value) keyID {
	upcoming := s.worker.Upcoming()
	ahead := &s.outlook
	if s.step.config.Fields == nil || len(upcoming) == 0 || s.memory.keys.len() < cachedKeys {
		return s.idOf(key)
	}
	if ahead.wait == 0 {
		s.lookAhead(upcoming)
	}
	ahead.wait--
	index := ahead.left - len(upcoming)
	isUnchanged := e.JSON == upcoming[0].JSON
	if index < lookAheadEvents && isUnchanged {
		return ahead.ids[index]
	}
	return s.idOf(key)
}

func (s *Seen) lookAhead(upcoming []event.Event) {
	s.outlook.left = len(upcoming)
	s.outlook.wait = lookAheadEvents
	ids := s.outlook.ids[:min(len(upcoming), lookAheadEvents)]
	var few [8]value.Value
	for i := range ids {
		key := few[:0]
		for _, field := range s.step.config.Fields {
			key = append(key, upcoming[i].Get(field))
		}
		ids[i] = s.idOf(key)
	}
	s.memory.keys.touch(ids)
}

func (s *Seen) idOf(key []value.Value) keyID {
	return newKeyID(digest.Seeded(s.step.seed, &s.worker.Context, key...))
}
