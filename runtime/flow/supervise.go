package flow

import (
	"fmt"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// WatchPeriod is the time between two calls of Watched.Observe.
const WatchPeriod = 2 * time.Second

const (
	// hastyDrainTimeout replaces DrainTimeout after StopInHaste.
	hastyDrainTimeout = time.Second
	// The time for a rescue is DrainTimeout divided by rescueFraction, and at most longestRescue.
	rescueFraction = 5
	longestRescue  = 3 * time.Second
)

// Watched is a part of the graph that can get stuck on something outside it.
type Watched interface {
	// Observe is called every WatchPeriod, so that the part can check whether it has made progress.
	Observe()
	// Stuck describes the part's unfinished work for the error after DrainTimeout. It gives "" if there is none.
	Stuck() string
}

// Watch adds a part to those that Run observes.
func (g *Graph) Watch(part Watched) { g.watched = append(g.watched, part) }

// LeaveTimeForRescue reserves the end of DrainTimeout for a rescue. In that time, the sinks stop trying, and make dead
// letters of the undelivered events that no sender will repeat, such as those from stdin or syslog.
func (g *Graph) LeaveTimeForRescue() {
	g.rescueTime = min(g.DrainTimeout/rescueFraction, longestRescue)
}

// supervise observes the watched parts until the graph has drained, or until the time for that has run out after a
// stop.
func (g *Graph) supervise(drained <-chan struct{}) {
	watch := time.NewTicker(WatchPeriod)
	defer watch.Stop()
	periods := time.NewTicker(telemetry.RecentPeriod)
	defer periods.Stop()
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
				deadline = time.After(min(g.DrainTimeout, hastyDrainTimeout))
			}
		case <-watch.C:
			for _, part := range g.watched {
				part.Observe()
			}
		case <-periods.C:
			for _, c := range g.components {
				c.EndPeriod()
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
