package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var (
	schedules = flag.Int("schedules", 1000, "how many seeds each random test tries")
	firstSeed = flag.Int("seed", 0, "the first of those seeds")
)

// eachSeed runs a test in random worlds, and stops at the first that fails.
func eachSeed(t *testing.T, count int, test func(w *world, random *rand.Rand)) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+count && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			simulate(t, pick[int64](random, 1, 2<<10, 16<<10, 256<<10), func(w *world) { test(w, random) })
		})
	}
}

// addRandomSources mixes tiny records with ones near the limit, and gives some of them these fates.
func (w *world) addRandomSources(random *rand.Rand, odd ...fate) {
	for range 1 + random.IntN(3) {
		s := &source{
			transport: pick(random, file, broker, requests),
			group:     pick(random, 1, 3, 10, 100),
			gap:       pick(random, 0, time.Millisecond, time.Second),
		}
		w.addSource(s, 1+random.IntN(30), func(int) (fate, int) {
			padding := pick(random, 0, 0, 0, 20, 20, 200, eventSize-100)
			if random.IntN(8) == 0 {
				return pick(random, odd...), padding
			}
			return good, padding
		})
	}
}

func (w *world) addRandomBranches(random *rand.Rand, moods ...mood) {
	for range 1 + random.IntN(3) {
		b := &branch{staging: pick(random, direct, ordered, parallel, keyed, remembering)}
		switch random.IntN(6) {
		case 0, 1, 2:
			b.maxDisk = pick[int64](random, 1, 4<<10, 1<<20)
			// The smallest disk holds the largest record, and little else.
			b.disk = newDisk(pick[int64](random, 2*eventSize, 1<<30))
			b.disk.hidesFree = random.IntN(2) == 0
		case 3:
			b.drops = len(w.branches) > 0
		}
		members := make([][]phase, pick(random, 1, 1, 2, 3))
		for i := range members {
			for range random.IntN(4) {
				members[i] = append(members[i], phase{pick(random, moods...), pick(random, 10*time.Millisecond, time.Second, time.Minute)})
			}
		}
		w.addBranch(b, members...)
	}
}

var troubles = []mood{working, slow, down, throttling, hanging}

func TestEverythingDrainsOnceAndInOrder(t *testing.T) {
	eachSeed(t, *schedules, func(w *world, random *rand.Rand) {
		w.addRandomSources(random, undecodable, filtered, rejected, poison)
		w.addRandomBranches(random, troubles...)
		w.runToEnd()
		wronged, repeats := w.requireFates()
		if wronged > 0 || repeats > 0 {
			w.Errorf("%d good records are dead letters, and %d came twice", wronged, repeats)
		}
		w.requireOrder()
	})
}

// requireOrder requires the order of a file or a broker, in the branches that promise it.
func (w *world) requireOrder() {
	for i, b := range w.branches {
		if len(b.members) > 1 || b.staging == parallel || b.staging == keyed {
			continue
		}
		for _, s := range w.sources {
			first, last := s.records[0].id, s.records[len(s.records)-1].id
			own := slices.DeleteFunc(slices.Clone(b.delivered.order), func(id int) bool { return id < first || id > last })
			if s.transport != requests && !slices.IsSorted(own) {
				w.Errorf("branch %d has the order %v", i, own)
			}
		}
	}
}

func TestAFloodStaysWithinTheMemoryLimit(t *testing.T) {
	eachSeed(t, *schedules/100, func(w *world, random *rand.Rand) {
		w.memory = 4 << 20
		for range 1 + random.IntN(3) {
			s := &source{transport: pick(random, file, broker, requests), group: pick(random, 5, 20)}
			w.addSource(s, 2000, allGood(eventSize-100))
		}
		w.addRandomBranches(random, down, hanging)
		w.addBranch(&branch{}, []phase{{down, time.Minute}})
		w.runToEnd()
		// The copies that steps make of what is admitted may go past it, as far as the collector leaves room.
		if w.peak > w.memory*3/2 || w.peak == 0 {
			w.Errorf("%d bytes were in use", w.peak)
		}
	})
}

func TestARestartIsInvisible(t *testing.T) {
	eachSeed(t, *schedules, func(w *world, random *rand.Rand) {
		w.addRandomSources(random, undecodable, filtered, rejected)
		w.addRandomBranches(random, troubles...)
		isClean := true
		for range 1 + random.IntN(3) {
			err := w.start()(pick(random, 0, 3*time.Millisecond, time.Second, 10*time.Second))
			isClean = isClean && err == nil
		}
		w.runToEnd()
		wronged, repeats := w.requireFates()
		// A buffer goes on from its first undelivered event, which its lanes or members may have passed.
		keepsOrder := !slices.ContainsFunc(w.branches, func(b *branch) bool { return b.disk != nil && !b.staysUpAndInOrder() })
		if wronged > 0 || isClean && keepsOrder && repeats > 0 {
			w.Errorf("%d good records are dead letters, and %d came twice", wronged, repeats)
		}
	})
}

// staysUpAndInOrder reports whether a stop can leave the branch's buffer with nothing delivered behind its cursor.
func (b *branch) staysUpAndInOrder() bool {
	isInOrder := len(b.members) == 1 && b.staging != parallel && b.staging != keyed
	return isInOrder && !slices.ContainsFunc(b.members[0].phases, func(p phase) bool { return p.mood == throttling })
}

func TestADestinationThatRefusesEverythingIsRetried(t *testing.T) {
	const benefitOfDoubt = 10
	eachSeed(t, *schedules, func(w *world, random *rand.Rand) {
		w.addRandomSources(random, undecodable, filtered)
		// Input that ends is given up after a while, so one source stays open.
		w.addSource(&source{transport: broker, group: 1, gap: time.Hour}, 1, func(int) (fate, int) { return good, 0 })
		phases := []phase{{working, pick(random, 0, 5*time.Millisecond)}, {refusing, pick(random, time.Second, 5*time.Minute)}}
		b := &branch{staging: pick(random, direct, parallel)}
		if random.IntN(2) == 0 {
			b.disk, b.maxDisk = newDisk(1<<30), 8<<10
		}
		w.addBranch(b, phases)
		w.runToEnd()
		if wronged, repeats := w.requireFates(); wronged > benefitOfDoubt || repeats > 0 {
			w.Errorf("%d good records are dead letters, and %d came twice", wronged, repeats)
		}
	})
}
