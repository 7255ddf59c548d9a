package simulation

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func allGood(padding int) func(int) (fate, int) {
	return func(int) (fate, int) { return good, padding }
}

func (w *world) status(name string) telemetry.ComponentStatus {
	components := w.graph.Status().Components
	return components[slices.IndexFunc(components, func(c telemetry.ComponentStatus) bool { return c.Name == name })]
}

func (w *world) requireDelivered(b *branch, count int) {
	w.Helper()
	if got := b.delivered.distinct(); got != count {
		w.Errorf("%d records have arrived, want %d", got, count)
	}
}

// eachTransport runs a test with a source of each kind, and with hardly any memory and with some.
func eachTransport(t *testing.T, test func(w *world, s *source)) {
	for name, transport := range map[string]transport{"file": file, "broker": broker, "requests": requests} {
		t.Run(name, func(t *testing.T) {
			for _, memory := range []int64{1 << 10, 64 << 10} {
				simulate(t, memory, func(w *world) { test(w, &source{transport: transport, group: 5, gap: 10 * time.Millisecond}) })
			}
		})
	}
}

func TestDeadSinksBehindBuffersHoldUpNothingEvenAtAStop(t *testing.T) {
	eachTransport(t, func(w *world, s *source) {
		w.addSource(s, 100, allGood(eventSize-100))
		for _, mood := range []mood{down, hanging, refusing} {
			w.addBranch(&branch{disk: newDisk(1 << 30), maxDisk: 1 << 30}, []phase{{mood, time.Hour}})
		}
		healthy := w.addBranch(&branch{}, nil)
		finish := w.start()
		time.Sleep(time.Second)
		w.requireDelivered(healthy, 100)
		err := finish(0)
		if err != nil || len(s.pending()) > 0 {
			w.Errorf("the stop gave %v, with %d records unacknowledged", err, len(s.pending()))
		}
		time.Sleep(time.Hour)
		w.runToEnd()
		w.requireFates()
	})
}

func TestAFullBufferDrainsAfterAnOutageWhateverWaitsBeforeIt(t *testing.T) {
	eachTransport(t, func(w *world, s *source) {
		s.group = 100
		w.addSource(s, 300, allGood(500))
		b := w.addBranch(&branch{disk: newDisk(1 << 30), maxDisk: 60 << 10}, []phase{{down, time.Minute}})
		w.runToEnd()
		w.requireDelivered(b, 300)
	})
}

func TestAFullBufferTakesWhatIsOnItsWayAtAStop(t *testing.T) {
	eachTransport(t, func(w *world, s *source) {
		w.addSource(s, 300, allGood(500))
		w.addBranch(&branch{disk: newDisk(1 << 30), maxDisk: 8 << 10}, []phase{{down, forever}})
		err := w.start()(time.Minute)
		if err != nil {
			w.Error(err)
		}
	})
}

func TestABadMemberHoldsUpOnlyABatchForSeconds(t *testing.T) {
	for _, mood := range []mood{down, hanging, refusing} {
		eachTransport(t, func(w *world, s *source) {
			w.addSource(s, 200, allGood(20))
			b := w.addBranch(&branch{}, []phase{{mood, forever}}, nil)
			finish := w.start()
			time.Sleep(10 * time.Second)
			w.requireDelivered(b, 200)
			err := finish(forever)
			if err != nil || w.letters.durable.distinct() > 0 {
				w.Errorf("the run gave %v, and %d dead letters", err, w.letters.durable.distinct())
			}
		})
	}
}

func TestJammedDeadLettersHoldUpOnlyTheirOwnInput(t *testing.T) {
	eachTransport(t, func(w *world, flood *source) {
		w.memory = 1 << 20
		w.letters.phases = []phase{{hanging, time.Hour}}
		w.addSource(flood, 3000, func(int) (fate, int) { return rejected, 1000 })
		clean := w.addSource(&source{transport: requests, group: 1, gap: time.Second}, 50, allGood(0))
		w.addBranch(&branch{}, nil)
		finish := w.start()
		time.Sleep(time.Minute)
		if len(clean.pending()) > 0 || len(flood.pending()) < len(flood.records) || w.graph.Memory.Used() > w.memory {
			w.Errorf("%d good records and %d bad ones wait, in %d bytes", len(clean.pending()), len(flood.pending()), w.graph.Memory.Used())
		}
		err := finish(forever)
		if err != nil {
			w.Error(err)
		}
		w.letters.phases = nil
		w.runToEnd()
		w.requireFates()
	})
}

func TestRefusingEverythingShowsAsFailingAndReachesTheSource(t *testing.T) {
	simulate(t, 64<<10, func(w *world) {
		s := w.addSource(&source{transport: file, group: 1000}, 5000, allGood(20))
		b := w.addBranch(&branch{}, []phase{{refusing, 10 * time.Minute}})
		finish := w.start()
		time.Sleep(9 * time.Minute)
		sink, status := w.status("sinks.0.0"), w.graph.Status()
		if !strings.Contains(sink.Error, "refuses every event") || sink.DeadLetters > 0 || !status.TakesNothing() || len(s.pending()) < 5000 {
			w.Errorf("the status is %+v", status)
		}
		if calls := b.members[0].calls; calls > 3000 {
			w.Errorf("the destination got %d calls", calls)
		}
		err := finish(forever)
		if err != nil || w.status("sinks.0.0").Error != "" {
			w.Errorf("the run gave %v, and the status %+v", err, w.status("sinks.0.0"))
		}
		w.requireDelivered(b, 5000)
	})
}

func TestARunOfBadEventsIsNotTakenForABadDestination(t *testing.T) {
	for name, isPoison := range map[string]func(i int) bool{
		"at the start":  func(i int) bool { return i < 200 },
		"at the end":    func(i int) bool { return i >= 100 },
		"all but one":   func(i int) bool { return i != 177 },
		"every other":   func(i int) bool { return i%2 == 0 },
		"the last only": func(i int) bool { return i == 299 },
	} {
		t.Run(name, func(t *testing.T) {
			for _, group := range []int{1, 50, 300} {
				simulate(t, 4<<20, func(w *world) {
					w.addSource(&source{transport: broker, group: group, gap: time.Millisecond}, 300, func(i int) (fate, int) {
						if isPoison(i) {
							return poison, 0
						}
						return good, 0
					})
					w.addBranch(&branch{}, nil)
					w.runToEnd()
					if wronged, repeats := w.requireFates(); wronged > 0 || repeats > 0 {
						w.Errorf("%d good records are dead letters, and %d came twice", wronged, repeats)
					}
				})
			}
		})
	}
}
