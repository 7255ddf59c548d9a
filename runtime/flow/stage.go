package flow

import (
	"runtime"
	"sync"

	"github.com/pipec-dev/pipec/runtime/event"
)

// AllCores, as a number of jobs, means one for each core.
const AllCores = 0

func workerCount(jobs int) int {
	if jobs == AllCores {
		return runtime.GOMAXPROCS(0)
	}
	return jobs
}

// orderedWorkers is capped because more would only queue for their turn, each holding a batch.
func orderedWorkers() int { return min(workerCount(AllCores), 16) }

// Stage runs stateless steps on all cores, and keeps the order.
func (g *Graph) Stage(name string, steps Steps) Target {
	in, line := g.newInbox(inboxDepth, g.Component(name)), newTurnstile()
	var taking sync.Mutex
	for range orderedWorkers() {
		g.work(name, steps, func() (*batch, ticket) {
			taking.Lock()
			defer taking.Unlock()
			return <-in.batches, line.issue()
		})
	}
	return in
}

// Serial runs steps on one worker, which sees every event in order.
func (g *Graph) Serial(name string, steps Steps) Target { return g.Parallel(name, 1, steps) }

// Parallel runs steps on workers that each take a batch when they are free, so a slow one gets less.
func (g *Graph) Parallel(name string, jobs int, steps Steps) Target {
	in := g.newInbox(inboxDepth, g.Component(name))
	for range workerCount(jobs) {
		g.work(name, steps, func() (*batch, ticket) { return <-in.batches, ticket{} })
	}
	return in
}

// Lanes are the workers of a keyed stage.
type Lanes []Target

// Keyed runs steps on workers that a Router chooses among.
func (g *Graph) Keyed(name string, jobs int, steps Steps) Lanes {
	lanes := make(Lanes, workerCount(jobs))
	for i := range lanes {
		lanes[i] = g.Serial(name, steps)
	}
	return lanes
}

func (g *Graph) work(name string, steps Steps, take func() (*batch, ticket)) {
	w := g.newWorker(g.Component(name), g.deadLetters)
	step := steps(w)
	g.spawn(func() {
		defer w.close()
		var e event.Event
		for b, t := take(); b != nil; b, t = take() {
			w.begin(b, t)
			for i := range b.Events {
				e = b.Events[i]
				before := w.outcomes
				step(&e)
				w.tally.account(w.outcomes - before)
				w.Release(event.Mark{})
			}
			w.end().Settle()
		}
	})
}
