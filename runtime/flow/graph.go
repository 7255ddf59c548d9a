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
	// Descriptors is the process's limit on open files.
	Descriptors int
	Log         *slog.Logger
	// InsteadOfSources is set for --replay. The sources then do not start, and their pipelines stay open for dead
	// letters until this channel is closed.
	InsteadOfSources <-chan struct{}
}

// Graph is a program's components. Nothing runs before Run.
type Graph struct {
	Options
	Memory *budget.Memory
	// SourceTypes gives out the numbers for event.Event.Type.
	SourceTypes *telemetry.SourceTypes
	// DeadLetterPath is the path of the state folder's dead-letter file. It is only shown in the status.
	DeadLetterPath string
	// Renamed has the components that take over the state of others.
	Renamed []state.Rename
	// These three contexts are the phases of a shutdown, and end in this order:
	//   - Stopping ends when the sources must stop reading, and the rest begins to drain.
	//   - GivingUp ends when the sinks must stop retrying, since the time to drain is nearly over.
	//   - Abandoning ends when Run returns, whether or not everything has drained.
	Stopping, GivingUp, Abandoning context.Context //nolint:containedctx // they span the graph's life, not a call
	stop, giveUp, abandon          context.CancelFunc
	// rescueTime is the time between GivingUp and Abandoning. See LeaveTimeForRescue.
	rescueTime time.Duration

	environment *driver.Environment
	components  []*Component
	byName      map[string]*Component
	watched     []Watched
	// letters is the dead-letter queue for the components that are added from now on. fileLetters is the queue of the
	// state folder's file. They are the same unless the spec sends dead letters to a sink.
	letters, fileLetters *deadletter.Queue
	// letterFile writes that file, and letterSinks are the sinks of the spec that take dead letters.
	letterFile  *Component
	letterSinks []*Component
	// held has the targets that hold has attached to, until the graph starts.
	held []holdable
	// letterTaps has the taps of the dead letters.
	letterTaps *telemetry.Component

	// isInHaste is set by StopInHaste, and inputGoesOn by SetInputGoesOn.
	isInHaste, inputGoesOn atomic.Bool
	// entrances has the places at which a replay can send letters in.
	entrances map[Address]Entrance
	// keepsRaw has the components that KeepRaw has named.
	keepsRaw map[string]bool
	// keptMeta has the fields that KeepMeta has named for each source, joined by commas.
	keptMeta map[string]string
	// returns has the replayed letters that are not yet acknowledged.
	returns returns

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
	g.SourceTypes = telemetry.NewSourceTypes()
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

// fewestConnections is the least limit on connections that a small limits.memory can lead to.
const fewestConnections = 1024

func (g *Graph) newConnections() *budget.Connections {
	share := g.environment.Descriptors.NewShare()
	affordable := max(int(g.Limits.Memory/budget.ConnectionCost), fewestConnections)
	return budget.NewConnections(func() int { return min(share.Limit(), affordable) })
}

// Go registers a task, which Run starts in a goroutine. The program has not drained until every task has returned.
func (g *Graph) Go(task func()) { g.tasks = append(g.tasks, task) }

type holdable interface {
	Attach()
	Detach()
}

// hold attaches to a target until the graph starts. A target closes when its last sender detaches, so without this a
// target that has no senders would never close.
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

// StopInHaste is Stop with only hastyDrainTimeout to drain. It is for a caller that has already waited for
// DrainTimeout.
func (g *Graph) StopInHaste() {
	g.isInHaste.Store(true)
	g.stop()
}

// SetInputGoesOn says that the input will go on at the next start, even if it ends without a stop.
func (g *Graph) SetInputGoesOn() { g.inputGoesOn.Store(true) }

// InputGoesOn reports whether more input will come at the next start. If so, open windows are saved instead of flushed.
func (g *Graph) InputGoesOn() bool { return g.Stopping.Err() != nil || g.inputGoesOn.Load() }

// OnExit implements driver.Program.
func (g *Graph) OnExit(f func() error) { g.finishers = append(g.finishers, f) }

// UseStdout implements driver.Program.
func (g *Graph) UseStdout() { g.usesStdout.Store(true) }

// UsesStdout reports whether a sink writes to standard output.
func (g *Graph) UsesStdout() bool { return g.usesStdout.Load() }

// Run runs the graph, and returns nil when all that the sources read has been delivered. The sources read until their
// input ends, ctx ends or a component fails. In the last two cases, the graph has DrainTimeout to drain.
func (g *Graph) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, g.stop)()
	defer g.abandon()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		err := g.start()
		if err != nil {
			g.Fail(err)
			return
		}
		g.started.Store(true)
		g.runTasks()
	}()
	g.supervise(drained)
	if g.started.Load() {
		for _, finish := range g.finishers {
			err := finish()
			if err != nil {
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
		err := start()
		if err != nil {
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
