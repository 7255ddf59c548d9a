package flow

import (
	"slices"
	"sync"
	"sync/atomic"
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
	// Decodes is true for a source, and for a pipeline that runs on a source's workers. Such a component makes its
	// events from bytes, so it never receives a batch.
	Decodes bool
	// IsSource is true for a source of outside input. Its taps see the records that it has decoded.
	IsSource bool

	// readingOrder is a source's event.Order.
	readingOrder atomic.Uint32
	// next has the components that this one sends events to.
	next []*Component
	// claims has the component's steps that keep state, in the order of their calls of Claim.
	claims []claim
	// summarizers has the component's summarize steps. Each sends its summaries through a Feed.
	summarizers []state.StepID
	// upstream gives this component and every component whose events can reach it. The result is cached.
	upstream func() []*Component
}

// Component gives the component of this name, and adds it to the graph if it is new.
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

// claim names a step that keeps files in its component's part of the state folder. Several steps may share that part.
type claim struct {
	kind state.Kind
	id   state.StepID
}

// Claim reserves state of a kind for a step.
func (c *Component) Claim(kind state.Kind, id state.StepID) {
	c.State.Claim(c.Name, kind)
	c.claims = append(c.claims, claim{kind, id})
}

// StateFiles gives the files of a step that has called Claim. strays are the files of that kind which belong to no step
// of today's spec. Only the first step that claimed the kind gets them, so that they are handled once.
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

// OnSourceStart is OnStart for a source. Sources open before all other components. The graph is wired from its sinks
// backwards, so each f goes in front of the earlier ones.
func (c *Component) OnSourceStart(f func() error) {
	c.Graph.sourceStarters = slices.Insert(c.Graph.sourceStarters, 0, func() error { return c.Explain(f()) })
}

// Receive counts a batch that enters the component, shows it to the taps, and passes it to hand. The time that hand
// blocks counts as back pressure from this component.
func (c *Component) Receive(b *batch.Batch, hand func(*batch.Batch)) {
	c.Received.Add(int64(len(b.Events)))
	c.OfferToTaps(b.Events)
	defer c.Entering.End(c.Entering.Begin())
	hand(b)
}

// Precede records that the component sends events to others, for the status and for IsHeldUp. It reports whether
// the events leave the component. They do not if they only go on to a later stage of the same pipeline.
func (c *Component) Precede(others ...*Component) (leaves bool) {
	for _, other := range others {
		if other == c {
			continue
		}
		leaves = true
		if !slices.Contains(c.next, other) {
			c.next = append(c.next, other)
		}
	}
	return leaves
}
