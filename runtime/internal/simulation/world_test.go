package simulation

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/delivery"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format/json"
	"github.com/pipec-dev/pipec/runtime/intake"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/spool"
	"github.com/pipec-dev/pipec/runtime/state"
)

const eventSize = 3000

// world is a topology with what outlives its runs: sources publish to one topic, and each branch subscribes.
type world struct {
	*testing.T
	memory   int64
	sources  []*source
	branches []*branch
	letters  *destination
	graph    *flow.Graph
	// peak is the most memory that was seen in use.
	peak int64
}

// staging is how a branch runs its steps.
type staging int

const (
	direct staging = iota
	ordered
	parallel
	keyed
	remembering
)

type branch struct {
	// disk is nil unless the branch has a disk buffer.
	disk    *disk
	maxDisk int64
	drops   bool
	staging staging
	// members are balanced, if there are several.
	members   []*destination
	delivered ledger
}

func newWorld(t *testing.T, memory int64) *world {
	w := &world{T: t, memory: memory, letters: newDestination(new(ledger))}
	w.letters.takesPoison = true
	return w
}

// addSource adds a source of records with these fates and paddings.
func (w *world) addSource(s *source, count int, describe func(i int) (fate, int)) *source {
	first := len(w.records())
	for i := range count {
		fate, padding := describe(i)
		s.records = append(s.records, newRecord(first+i, fate, padding))
	}
	s.acked = map[int]bool{}
	s.onAck = w.requireSafe
	w.sources = append(w.sources, s)
	return s
}

// addBranch adds a branch with a destination for each list of phases.
func (w *world) addBranch(b *branch, members ...[]phase) *branch {
	for _, phases := range members {
		b.members = append(b.members, newDestination(&b.delivered, phases...))
	}
	w.branches = append(w.branches, b)
	return b
}

func newDisk(capacity int64) *disk { return &disk{capacity: capacity, files: map[string][]byte{}} }

func (w *world) records() (all []record) {
	for _, s := range w.sources {
		all = append(all, s.records...)
	}
	return all
}

// requireSafe is rule 1: an acknowledged record is durable in every branch, unless it is filtered or a letter.
func (w *world) requireSafe(r record) {
	isLetter := w.letters.durable.count(r.id) > 0
	if r.fate == filtered || isLetter {
		return
	} else if r.fate == undecodable || r.fate == rejected {
		w.Errorf("record %d is acknowledged before its dead letter is stored", r.id)
	}
	for i, b := range w.branches {
		isBuffered := b.disk != nil && b.disk.durable.count(r.id) > 0
		if !b.drops && !isBuffered && b.delivered.count(r.id) == 0 {
			w.Errorf("record %d is acknowledged before branch %d has it", r.id, i)
		}
	}
}

const fieldFate scan.Field = 0

func (w *world) wire() {
	g := flow.NewGraph(flow.Options{
		Fields:       scan.NewTable([]scan.Path{fieldFate: {"fate"}}),
		Limits:       driver.Limits{EventSize: eventSize, Depth: 8, Memory: w.memory},
		State:        state.NewFolder(""),
		DrainTimeout: 25 * time.Second,
		Log:          slog.New(slog.DiscardHandler),
	})
	g.DeadLetterFile(delivery.NewSink(g, "dead_letters", w.letters))
	var subscribers []flow.Target
	for i, b := range w.branches {
		subscribers = append(subscribers, b.wire(g, fmt.Sprint(i)))
	}
	topic := g.Topic("topics.all", subscribers...)
	for i, s := range w.sources {
		intake.Add(g, intake.Source{Name: fmt.Sprint("sources.", i), Driver: s, Format: json.Format{}, Readers: 1, Steps: sorting(topic)})
	}
	w.graph = g
}

func sorting(topic flow.Target) flow.Steps {
	return func(w *flow.Worker) flow.Step {
		out := w.Outlet(topic)
		return func(e *event.Event) {
			switch fate(w.Format(e.Get(fieldFate))) {
			case filtered:
			case rejected:
				w.Reject(e, "a step fails")
			default:
				out.Send(e)
			}
		}
	}
}

func (b *branch) wire(g *flow.Graph, name string) flow.Target {
	var sinks []*delivery.Sink
	for i, member := range b.members {
		sinks = append(sinks, delivery.NewSink(g, fmt.Sprint("sinks.", name, ".", i), member))
	}
	target := b.wireSteps(g, "pipelines."+name, delivery.LoadBalance(g, sinks...))
	if b.disk != nil {
		return spool.New(g, spool.Config{Name: "buffers." + name, MaxDisk: b.maxDisk, Disk: b.disk}, target)
	} else if b.drops {
		return g.Dropping("pipelines."+name, target)
	}
	return target
}

func (b *branch) wireSteps(g *flow.Graph, name string, target flow.Target) flow.Target {
	editing := func(w *flow.Worker) flow.Step {
		out, draft := w.Outlet(target), w.NewUnlimitedDraft([]scan.Path{{"fate"}})
		return func(e *event.Event) {
			draft.Begin(e)
			draft.Put(0, e.Get(fieldFate))
			draft.Write()
			out.Send(e)
		}
	}
	switch b.staging {
	case ordered:
		return g.Stage(name, editing)
	case parallel:
		return g.Parallel(name, 3, editing)
	case keyed:
		lanes := g.Keyed(name, 3, editing)
		return g.Stage(name, func(w *flow.Worker) flow.Step {
			router := w.Router(lanes)
			return func(e *event.Event) { router.Send(e, e.This()) }
		})
	case remembering:
		return g.Serial(name, func(w *flow.Worker) flow.Step {
			w.AcknowledgeInOrder()
			return editing(w)
		})
	case direct:
	}
	return target
}

// start runs the program in the background. The function that it gives waits for its end, after a SIGTERM
// at a time from then.
func (w *world) start() (finish func(stopAfter time.Duration) error) {
	w.wire()
	ctx, stop := context.WithCancel(w.Context())
	ended := make(chan error, 1)
	go func() { ended <- w.graph.Run(ctx) }()
	return func(stopAfter time.Duration) error {
		defer time.AfterFunc(stopAfter, stop).Stop()
		for pause := time.Millisecond; ; pause += pause / 2 {
			select {
			case err := <-ended:
				time.Sleep(time.Minute) // what was given up unwinds
				return err
			case <-time.After(pause):
				w.peak = max(w.peak, w.graph.Memory.Used())
			}
		}
	}
}

// runToEnd is rule 2: once the destinations accept, everything drains.
func (w *world) runToEnd() {
	const deadlocked = 2 * time.Hour
	start := time.Now()
	err := w.start()(deadlocked)
	if err != nil || time.Since(start) > deadlocked {
		w.Fatalf("the program does not drain: %v", err)
	}
	if used := w.graph.Memory.Used(); used != 0 {
		w.Errorf("%d bytes are still counted", used)
	}
	for i, s := range w.sources {
		if pending := s.pending(); len(pending) > 0 {
			w.Errorf("source %d has %d records unacknowledged", i, len(pending))
		}
	}
}

// requireFates requires each record where it belongs. It gives how many good ones are dead letters instead, and
// how many deliveries were repeats.
func (w *world) requireFates() (wronged, repeats int) {
	for _, r := range w.records() {
		letters := w.letters.durable.count(r.id)
		for i, b := range w.branches {
			times := b.delivered.count(r.id)
			repeats += max(times-1, 0)
			switch {
			case r.fate != good && times > 0:
				w.Errorf("branch %d has record %d, which is %s", i, r.id, r.fate)
			case r.fate == filtered || times > 0 || b.drops:
			case letters == 0:
				w.Errorf("branch %d has lost record %d, which is %s", i, r.id, r.fate)
			case r.fate == good:
				wronged++
			}
		}
	}
	return wronged, repeats
}

// simulate runs a test on the simulated clock.
func simulate(t *testing.T, memory int64, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, memory)) })
}
