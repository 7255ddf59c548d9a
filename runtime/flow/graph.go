// Package flow is the core of a generated program: batches, acknowledgements, topics, workers and shutdown.
// A program wires a Graph from its sinks back to its sources, and runs it.
package flow

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/scan"
)

// Limits are a spec's limits, in bytes but for Depth and Paths.
type Limits struct {
	EventSize, Depth, RequestSize, Paths int
	Memory                               int64
}

// Options are what a Graph needs from its program.
type Options struct {
	Fields       *scan.Table
	Limits       Limits
	StateDir     string
	DrainTimeout time.Duration
	Log          *slog.Logger
}

// Graph is a program's components. Nothing runs before Run.
type Graph struct {
	Options

	budget      *budget
	components  []*Component
	byName      map[string]*Component
	sinks       []*Sink
	deadLetters Target
	held        []Target

	starters, finishers []func() error
	tasks               []func()
	// reading ends when the sources must stop.
	reading     context.Context //nolint:containedctx // it spans the graph's life, not a call
	stopReading context.CancelFunc

	mu                  sync.Mutex
	failures            []error
	deadLetterCount     atomic.Int64
	reasons             reasons
	started, usesStdout atomic.Bool
}

// NewGraph returns an empty graph. Its first sink should be given to DeadLetters.
func NewGraph(options Options) *Graph {
	g := &Graph{Options: options, budget: newBudget(options.Limits.Memory), byName: map[string]*Component{}}
	g.reading, g.stopReading = context.WithCancel(context.Background())
	return g
}

func (g *Graph) spawn(task func()) { g.tasks = append(g.tasks, task) }

// hold keeps a target open until the graph starts, so that one without senders closes then.
func (g *Graph) hold(target Target) {
	target.attach()
	g.held = append(g.held, target)
}

func (g *Graph) fail(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures = append(g.failures, err)
	g.stopReading()
}

// UsesStdout reports whether a sink writes there.
func (g *Graph) UsesStdout() bool { return g.usesStdout.Load() }

// DeadLetterCount is the number of dead letters so far.
func (g *Graph) DeadLetterCount() int64 { return g.deadLetterCount.Load() }

// Run returns nil when all that the sources read has been delivered. They read until they finish, ctx
// ends or a component fails; after the last two, the rest has DrainTimeout to drain.
func (g *Graph) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, g.stopReading)()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if g.start() {
			g.started.Store(true)
			g.runTasks()
		}
	}()
	g.supervise(drained)
	if g.started.Load() {
		for _, finish := range g.finishers {
			if err := finish(); err != nil {
				g.fail(err)
			}
		}
	}
	for _, c := range g.components {
		c.logCounters()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return errors.Join(g.failures...)
}

func (g *Graph) start() bool {
	for _, start := range g.starters {
		if err := start(); err != nil {
			g.fail(err)
			return false
		}
	}
	return true
}

func (g *Graph) runTasks() {
	var running sync.WaitGroup
	for _, task := range g.tasks {
		running.Go(task)
	}
	for _, target := range g.held {
		target.detach()
	}
	running.Wait()
}
