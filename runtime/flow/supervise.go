package flow

import (
	"fmt"
	"strings"
	"time"
)

// WatchPeriod is the time between two calls of Watched.Observe.
const WatchPeriod = 2 * time.Second

// Watched is a part of the graph that can get stuck on something outside it.
type Watched interface {
	// Observe lets it note whether it has moved since the last call.
	Observe()
	// Stuck says what it has not finished, or gives "".
	Stuck() string
}

// Watch adds a part to those that are looked after.
func (g *Graph) Watch(part Watched) { g.watched = append(g.watched, part) }

// LeaveTimeForRescue keeps the end of DrainTimeout for making dead letters of input that cannot come again.
func (g *Graph) LeaveTimeForRescue() { g.rescueTime = min(g.DrainTimeout/5, 3*time.Second) }

func (g *Graph) supervise(drained <-chan struct{}) {
	watch := time.NewTicker(WatchPeriod)
	defer watch.Stop()
	stopping := g.Stopping.Done()
	var deadline <-chan time.Time
	for {
		select {
		case <-drained:
			return
		case <-stopping:
			stopping = nil
			deadline = time.After(g.DrainTimeout - g.rescueTime)
			if g.isInHaste.Load() {
				deadline = time.After(min(g.DrainTimeout, time.Second))
			}
		case <-watch.C:
			for _, part := range g.watched {
				part.Observe()
			}
		case <-deadline:
			g.Fail(fmt.Errorf("could not drain within %v: %s", g.DrainTimeout, g.describeStuck()))
			g.giveUp()
			select {
			case <-drained:
			case <-time.After(g.rescueTime):
			}
			return
		}
	}
}

func (g *Graph) describeStuck() string {
	var stuck []string
	for _, part := range g.watched {
		if what := part.Stuck(); what != "" {
			stuck = append(stuck, what)
		}
	}
	if stuck == nil {
		return "no sink is stuck, but a source or a step is still busy"
	}
	return strings.Join(stuck, ", ")
}
