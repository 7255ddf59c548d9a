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

// mostOrderedWorkers bounds the workers of a stage that keeps its order. More would only queue for their turn to
// send, each holding a batch.
const mostOrderedWorkers = 16

// OrderedWorkers gives the number of workers for a stage or a source that keeps its events in order.
func OrderedWorkers() int { return min(WorkerCount(AllCores), mostOrderedWorkers) }

// Stage runs stateless steps on all cores, and keeps the order.
func (g *Graph) Stage(name string, steps Steps) Target {
	in := g.NewInbox(inboxDepth, g.Component(name))
	// The channel is a lock: a worker takes the next batch and its ticket in one step, so tickets follow the input.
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

// unordered adds a stage whose workers send without waiting for each other. shuffles says that this can reorder events.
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

// work adds a worker that runs steps on each batch from take, until that gives nil.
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
				if isReplayed(e.Origin) {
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
