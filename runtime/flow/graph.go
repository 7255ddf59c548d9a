// Package flow is the graph of a generated program: its components, workers, topics and shutdown. A program
// wires a Graph from its sinks back to its sources, and runs it.
package flow

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Options are what a Graph needs from its program.
type Options struct {
	Fields       *scan.Table
	Limits       driver.Limits
	State        *state.Folder
	DrainTimeout time.Duration
	// Descriptors is how many the process may have.
	Descriptors int
	Log         *slog.Logger
	// InsteadOfSources, if not nil, keeps the sources from starting. Their pipelines take dead letters until it is closed.
	InsteadOfSources <-chan struct{}
}

// Graph is a program's components. Nothing runs before Run.
type Graph struct {
	Options
	Memory *budget.Memory
	// DeadLetterPath is the file behind DeadLetterFile, for the status.
	DeadLetterPath string
	// Stopping ends when the sources must stop, and Abandoning when the program has drained or gives up on that.
	Stopping, Abandoning context.Context //nolint:containedctx // they span the graph's life, not a call
	// GivingUp ends when sinks must stop trying. That is a little before Abandoning if there is input to rescue.
	GivingUp              context.Context //nolint:containedctx // as above
	stop, giveUp, abandon context.CancelFunc
	rescueTime            time.Duration

	environment *driver.Environment
	components  []*Component
	byName      map[string]*Component
	watched     []Watched
	// letters is where dead letters go now. fileLetters is the queue of the state folder's file.
	letters, fileLetters *deadletter.Queue
	// letterFile writes that file, and letterSinks are the sinks of the spec that take dead letters.
	letterFile  *Component
	letterSinks []*Component
	held        []holdable
	// letterTaps has the taps of the dead letters.
	letterTaps *telemetry.Component

	// These serve replays.
	isInHaste, inputGoesOn atomic.Bool
	entrances              map[Address]Entrance
	keepsRaw               map[string]bool
	keptMeta               map[string]string
	returns                returns

	sourceStarters, starters, finishers []func() error
	tasks                               []func()

	mu                  sync.Mutex
	failures            []error
	reasons             telemetry.Reasons
	started, usesStdout atomic.Bool
}

// NewGraph returns an empty graph. Its first sink should be given to DeadLetterFile.
func NewGraph(options Options) *Graph {
	g := &Graph{Options: options, Memory: budget.NewMemory(options.Limits.Memory, options.Limits.EventSize), byName: map[string]*Component{}}
	g.letterTaps = telemetry.NewComponent(LettersName, g.Log)
	g.entrances = map[Address]Entrance{}
	g.keptMeta = map[string]string{}
	g.keepsRaw = map[string]bool{}
	g.returns.letters = map[int64]*Returned{}
	g.Stopping, g.stop = context.WithCancel(context.Background())
	g.Abandoning, g.abandon = context.WithCancel(context.Background())
	g.GivingUp, g.giveUp = context.WithCancel(g.Abandoning)
	g.environment = &driver.Environment{
		Limits:      options.Limits,
		Fields:      options.Fields,
		State:       options.State,
		Descriptors: budget.NewDescriptors(options.Descriptors),
		Connections: sync.OnceValue(g.newConnections),
		Stopping:    g.Stopping,
		Program:     g,
	}
	return g
}

// fewestConnections keeps a program with little memory usable.
const fewestConnections = 1024

func (g *Graph) newConnections() *budget.Connections {
	share := g.environment.Descriptors.NewShare()
	affordable := max(int(g.Limits.Memory/budget.ConnectionCost), fewestConnections)
	return budget.NewConnections(func() int { return min(share.Limit(), affordable) })
}

// Go runs a task from the start. The program has not drained until it returns.
func (g *Graph) Go(task func()) { g.tasks = append(g.tasks, task) }

type holdable interface {
	Attach()
	Detach()
}

// hold keeps a target open until the graph starts, so that one without senders closes then.
func (g *Graph) hold(target holdable) {
	target.Attach()
	g.held = append(g.held, target)
}

// Fail implements driver.Program.
func (g *Graph) Fail(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures = append(g.failures, err)
	g.stop()
}

// Stop does what SIGTERM does.
func (g *Graph) Stop() { g.stop() }

// StopInHaste is Stop for a program that has already waited for DrainTimeout.
func (g *Graph) StopInHaste() {
	g.isInHaste.Store(true)
	g.stop()
}

// SetInputGoesOn says that the input will go on at the next start, even if it ends without a stop.
func (g *Graph) SetInputGoesOn() { g.inputGoesOn.Store(true) }

// InputGoesOn reports whether the end of the input is only that of this run.
func (g *Graph) InputGoesOn() bool { return g.Stopping.Err() != nil || g.inputGoesOn.Load() }

// OnExit implements driver.Program.
func (g *Graph) OnExit(f func() error) { g.finishers = append(g.finishers, f) }

// UseStdout implements driver.Program.
func (g *Graph) UseStdout() { g.usesStdout.Store(true) }

// UsesStdout reports whether a sink writes there.
func (g *Graph) UsesStdout() bool { return g.usesStdout.Load() }

// Run returns nil when all that the sources read has been delivered. They read until they finish, ctx
// ends or a component fails; after the last two, the rest has DrainTimeout to drain.
func (g *Graph) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, g.stop)()
	defer g.abandon()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if err := g.start(); err != nil {
			g.Fail(err)
			return
		}
		g.started.Store(true)
		g.runTasks()
	}()
	g.supervise(drained)
	if g.started.Load() {
		for _, finish := range g.finishers {
			if err := finish(); err != nil {
				g.Fail(err)
			}
		}
	}
	for _, c := range g.components {
		c.LogTotals()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return errors.Join(g.failures...)
}

// start opens the sources first, so that a missing input leaves no empty output behind.
func (g *Graph) start() error {
	for _, start := range append(g.sourceStarters, g.starters...) {
		if err := start(); err != nil {
			return err
		}
	}
	return nil
}

func (g *Graph) runTasks() {
	var running sync.WaitGroup
	for _, task := range g.tasks {
		running.Go(task)
	}
	for _, target := range g.held {
		target.Detach()
	}
	running.Wait()
}

// Status may be called at any time once the graph is wired.
func (g *Graph) Status() telemetry.Status {
	status := telemetry.Status{State: "starting", MemoryBytes: g.Memory.Used(), DeadLetterPlaces: g.letterPlaces()}
	status.DeadLetters, status.DeadLetterTotal = g.reasons.List()
	if g.Stopping.Err() != nil {
		status.State = "draining"
	} else if g.started.Load() {
		status.State = "running"
	}
	for _, c := range g.components {
		status.Components = append(status.Components, c.Status())
	}
	return status
}

// LettersName is the name under which the dead letters can be tapped.
const LettersName = "dead_letters"

// Tap starts to copy the events that enter a topic, a subscriber or a sink, the records that a source has decoded, or
// the dead letters as their sink gets them. It gives nil for any other name.
func (g *Graph) Tap(name string) *telemetry.Tap {
	if name == LettersName {
		return g.letterTaps.Tap()
	}
	c := g.byName[name]
	if c == nil || c.Decodes && !c.IsSource {
		return nil
	}
	return c.Tap()
}
