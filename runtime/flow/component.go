package flow

import (
	"slices"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Component is a named part of a graph, such as "sinks.archive". Its methods that add something are for
// use while the graph is being wired.
type Component struct {
	*driver.Host
	Graph *Graph
	// Decodes says that it is a source, or a pipeline that runs on a source's workers. No batch enters it.
	Decodes bool
	// IsSource says that it is a source of outside input, which shows its taps what it has decoded.
	IsSource bool

	next   []*Component
	claims []claim
	// summarizers are the steps that have a Feed.
	summarizers []state.StepID
	// upstream has the component and all that lead to it.
	upstream func() []*Component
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
	c.upstream = sync.OnceValue(c.findUpstream)
	g.byName[name] = c
	g.components = append(g.components, c)
	return c
}

// claim is the state of one of the steps that share a component.
type claim struct {
	kind state.Kind
	id   state.StepID
}

// Claim reserves state of a kind for a step.
func (c *Component) Claim(kind state.Kind, id state.StepID) {
	c.State.Claim(c.Name, kind)
	c.claims = append(c.claims, claim{kind, id})
}

// StateFiles gives the files of a step that has made a Claim. The first such step also gets the strays, which no
// step owns.
func (c *Component) StateFiles(kind state.Kind, id state.StepID) (own, strays []string, err error) {
	paths, err := c.State.Files(c.Name, kind)
	steps := slices.DeleteFunc(slices.Clone(c.claims), func(each claim) bool { return each.kind != kind })
	for _, path := range paths {
		isOwned := slices.ContainsFunc(steps, func(each claim) bool { return each.id.Owns(path) })
		if id.Owns(path) {
			own = append(own, path)
		} else if !isOwned && steps[0].id.Name() == id.Name() {
			strays = append(strays, path)
		}
	}
	return own, strays, err
}

// IsHeldUp reports whether events that could reach the component are waiting for something.
func (c *Component) IsHeldUp() bool {
	const noticeable = 100 * time.Millisecond
	return slices.ContainsFunc(c.upstream(), func(each *Component) bool { return each.HeldUp.Standstill() > noticeable })
}

func (c *Component) findUpstream() []*Component {
	found := []*Component{c}
	for i := 0; i < len(found); i++ {
		for _, other := range c.Graph.components {
			if slices.Contains(other.next, found[i]) && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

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
