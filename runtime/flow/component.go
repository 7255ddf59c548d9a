package flow

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Component is a named part of a graph, such as "sinks.archive". Its methods that add something are for
// use while the graph is being wired.
type Component struct {
	*driver.Host
	Graph *Graph
	// Decodes says that it is a source, or a pipeline that runs on a source's workers. No batch enters it.
	Decodes bool

	next   []*Component
	claims []string
}

// Component gives the component of this name.
func (g *Graph) Component(name string) *Component {
	if known := g.byName[name]; known != nil {
		return known
	}
	c := &Component{Graph: g, Host: &driver.Host{Component: telemetry.NewComponent(name, g.Log), Environment: g.environment}}
	c.Report(func(status *telemetry.ComponentStatus) {
		for _, next := range c.next {
			status.Next = append(status.Next, next.Name)
		}
	})
	g.byName[name] = c
	g.components = append(g.components, c)
	return c
}

// Claim reserves a name in the StateDir for one of the steps that share the component. A name that is taken
// gets a number.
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

// OnStart runs f before any event flows. An error keeps the program from starting.
func (c *Component) OnStart(f func() error) {
	c.Graph.starters = append(c.Graph.starters, func() error { return c.Explain(f()) })
}

// OnSourceStart is OnStart for a source, which opens before everything else.
func (c *Component) OnSourceStart(f func() error) {
	c.Graph.sourceStarters = slices.Insert(c.Graph.sourceStarters, 0, func() error { return c.Explain(f()) })
}

// Receive counts a batch that enters the component, and the time until hand has taken it.
func (c *Component) Receive(b *batch.Batch, hand func(*batch.Batch)) {
	c.Received.Add(int64(len(b.Events)))
	c.OfferToTaps(b.Events)
	defer c.Entering.End(c.Entering.Begin())
	hand(b)
}

// Precede notes that the component sends to others. It reports whether they are not itself.
func (c *Component) Precede(others ...*Component) (leaves bool) {
	for _, other := range others {
		leaves = other != c
		if leaves && !slices.Contains(c.next, other) {
			c.next = append(c.next, other)
		}
	}
	return leaves
}
