package flow

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/scan"
)

// Component is a named part of a running program, such as "sinks.archive".
type Component struct {
	Name string
	Log  *slog.Logger

	graph *Graph
	traffic
	backlog backlog
	stalled atomic.Bool
	taps    atomic.Pointer[[]*Tap]
	// These are set while the graph is being wired. routes is nil for all but a source.
	next         []*Component
	inboxes      []*inbox
	routes       *routes
	runsInSource bool

	mu       sync.Mutex
	counters []*Counter
	gauges   []gauge
	claims   []string
	trouble  trouble
}

// Component gives the component of this name. It is for use while the graph is being wired.
func (g *Graph) Component(name string) *Component {
	c := g.byName[name]
	if c == nil {
		c = &Component{Name: name, Log: g.Log.With("component", name), graph: g}
		g.byName[name], g.components = c, append(g.components, c)
	}
	return c
}

// Limits gives the program's limits.
func (c *Component) Limits() Limits { return c.graph.Limits }

// Fields gives the fields that the program reads or writes.
func (c *Component) Fields() *scan.Table { return c.graph.Fields }

// StateDir gives a folder for what the component keeps across restarts, and creates it.
func (c *Component) StateDir() (string, error) {
	dir := filepath.Join(c.graph.StateDir, url.PathEscape(c.Name))
	return dir, os.MkdirAll(dir, 0o700)
}

// Claim reserves a name in the StateDir for one of the steps that share the component, while the graph
// is being wired. A name that is taken gets a number.
func (c *Component) Claim(name string) string {
	unique := name
	for n := 2; slices.Contains(c.claims, unique); n++ {
		unique = fmt.Sprintf("%s-%d", name, n)
	}
	c.claims = append(c.claims, unique)
	return unique
}

// Claims lists the names that Claim gave. State under any other name was left by an earlier spec.
func (c *Component) Claims() []string { return c.claims }

// UseStdout says that the component writes there, so that nothing else is drawn on a terminal.
func (c *Component) UseStdout() { c.graph.usesStdout.Store(true) }

// StateRoot gives the program's state folder, which holds every component's StateDir.
func (c *Component) StateRoot() string { return c.graph.StateDir }

// Fail stops the program's sources. It exits 1, with this error, once the rest has drained.
func (c *Component) Fail(err error) { c.graph.fail(c.explain(err)) }

func (c *Component) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Name, err)
}

// OnStart runs f before any event flows. An error keeps the program from starting.
func (c *Component) OnStart(f func() error) {
	c.graph.starters = append(c.graph.starters, func() error { return c.explain(f()) })
}

// Go runs f from the start. The program has not drained until it returns.
func (c *Component) Go(f func()) { c.graph.spawn(f) }

// OnExit runs f after the program has drained or given up, if it started. It must not wait for other components.
func (c *Component) OnExit(f func() error) {
	c.graph.finishers = append(c.graph.finishers, func() error { return c.explain(f()) })
}

// Counter counts something that a user would want to know of, and is logged when the program ends.
type Counter struct {
	name  string
	count atomic.Int64
}

// Counter gives the component's counter of this name.
func (c *Component) Counter(name string) *Counter {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, counter := range c.counters {
		if counter.name == name {
			return counter
		}
	}
	counter := &Counter{name: name}
	c.counters = append(c.counters, counter)
	return counter
}

type gauge struct {
	name string
	read func() int64
}

// Gauge adds a part to a figure that goes up and down. read may be called at any time.
func (c *Component) Gauge(name string, read func() int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.gauges = append(c.gauges, gauge{name, read})
}

// Add counts n, and reports whether these are the first.
func (c *Counter) Add(n int) bool { return n > 0 && c.count.Add(int64(n)) == int64(n) }

// Count gives the total.
func (c *Counter) Count() int64 { return c.count.Load() }

func (c *Component) logCounters() {
	c.mu.Lock()
	defer c.mu.Unlock()
	var counts []slog.Attr
	for _, counter := range c.counters {
		if n := counter.Count(); n > 0 {
			counts = append(counts, slog.Int64(counter.name, n))
		}
	}
	if counts != nil {
		c.Log.With(slog.GroupAttrs("", counts...)).Info("totals")
	}
}
