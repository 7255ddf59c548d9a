package deduplicate

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// passes does to a memory what Seen does, with a limit of two, and gives the change if the event passes.
func passes(m *memory, id keyID, at int64) (change pass, isPassed bool) {
	m.expire(at)
	known := m.find(id, at)
	switch {
	case known == nil:
		change = pass{id: id, passed: 1, at: at}
		m.remember(change)
		return change, true
	case known.passed < 2:
		known.passed++
		return pass{id: id}, true
	}
	return pass{}, false
}

func TestKeysThatAreReplayedOrCompactedActAsTheOriginals(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		config := Config{Within: time.Duration(1+random.IntN(300)) * time.Microsecond, ByEventTime: seed%2 == 0, MaxKeys: 1 + random.IntN(150)}
		unbroken, restarted := newMemory(config), newMemory(config)
		var journal []pass
		for at := range int64(3000) {
			if random.IntN(100) == 0 {
				restarted = newMemory(config)
				for _, p := range journal {
					restarted.replay(p)
				}
				if random.IntN(2) == 0 {
					journal = slices.Collect(restarted.all())
				}
			}
			id := keyID{random.Uint32N(100) * 64, 1}
			_, want := passes(unbroken, id, at)
			change, got := passes(restarted, id, at)
			if got != want {
				t.Fatalf("seed %d: event %d passes: %v, want %v", seed, at, got, want)
			} else if got {
				journal = append(journal, change)
			}
		}
	}
}
