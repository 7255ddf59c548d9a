package flow

import (
	"runtime"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// AllCores, as a number of jobs, means one for each core.
const AllCores = 0

// WorkerCount gives how many workers a number of jobs means.
func WorkerCount(jobs int) int {
	if jobs == AllCores {
		return runtime.GOMAXPROCS(0)
	}
	return jobs
}

// OrderedWorkers is how many workers suit work that keeps its order. More would only queue for their turn,
// each holding a batch.
func OrderedWorkers() int { return min(WorkerCount(AllCores), 16) }

// Stage runs stateless steps on all cores, and keeps the order.
func (g *Graph) Stage(name string, steps Steps) Target {
	in := g.NewInbox(inboxDepth, g.Component(name))
	// The worker that has the turnstile takes the next batch.
	turnstile := make(chan *batch.Turnstile, 1)
	turnstile <- new(batch.Turnstile)
	for range OrderedWorkers() {
		g.work(name, steps, func() (*batch.Batch, batch.Ticket) {
			line := <-turnstile
			defer func() { turnstile <- line }()
			return <-in.Batches, line.Issue()
		})
	}
	return in
}

// Serial runs steps on one worker, which sees every event in order.
func (g *Graph) Serial(name string, steps Steps) Target { return g.unordered(name, 1, steps, false) }

// Parallel runs steps on workers that each take a batch when they are free, so a slow one gets less.
func (g *Graph) Parallel(name string, jobs int, steps Steps) Target {
	return g.unordered(name, WorkerCount(jobs), steps, WorkerCount(jobs) > 1)
}

func (g *Graph) unordered(name string, workers int, steps Steps, shuffles bool) Target {
	in := g.NewInbox(inboxDepth, g.Component(name))
	for range workers {
		w := g.work(name, steps, func() (*batch.Batch, batch.Ticket) { return <-in.Batches, batch.Ticket{} })
		w.shuffles = shuffles
	}
	return in
}

// Lanes are the workers of a keyed stage.
type Lanes []Target

// Keyed runs steps on workers that a Router chooses among.
func (g *Graph) Keyed(name string, jobs int, steps Steps) Lanes {
	lanes := make(Lanes, WorkerCount(jobs))
	for i := range lanes {
		lanes[i] = g.unordered(name, 1, steps, len(lanes) > 1)
	}
	return lanes
}

func (g *Graph) work(name string, steps Steps, take func() (*batch.Batch, batch.Ticket)) *Worker {
	w := g.Component(name).NewWorker()
	step := steps(w)
	g.Go(func() {
		defer w.Close()
		var e event.Event
		for b, ticket := take(); b != nil; b, ticket = take() {
			w.Begin(b, ticket)
			for i := range b.Events {
				e = b.Events[i]
				w.upcoming = b.Events[i:]
				w.enterFrom(b, i)
				before := w.Outcomes
				if e.Origin.Start < 0 {
					w.runReturned(step, &e)
				} else {
					step(&e)
				}
				w.tally.Account(w.Outcomes - before)
				w.Release(event.Mark{})
			}
			w.upcoming = nil
			w.End()
		}
	})
	return w
}
