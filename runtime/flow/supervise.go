package flow

import (
	"fmt"
	"strings"
	"time"
)

// stallPeriod is how long a sink may finish nothing before the log names it.
const stallPeriod = 2 * time.Second

func (g *Graph) supervise(drained <-chan struct{}) {
	watch := time.NewTicker(stallPeriod)
	defer watch.Stop()
	stalls := make([]stall, len(g.sinks))
	stopping := g.reading.Done()
	var deadline <-chan time.Time
	for {
		select {
		case <-drained:
			return
		case <-stopping:
			stopping, deadline = nil, time.After(g.DrainTimeout)
		case <-watch.C:
			for i, s := range g.sinks {
				stalls[i].observe(s)
			}
		case <-deadline:
			g.fail(fmt.Errorf("could not drain within %v: %s", g.DrainTimeout, g.describeStuck()))
			return
		}
	}
}

// stall follows whether a sink is making progress.
type stall struct {
	calls   int64
	periods int
}

func (st *stall) observe(s *Sink) {
	calls := s.calls.Load()
	if calls != st.calls || s.busy.Load() == 0 {
		if st.periods > 1 {
			s.component.Log.Info("this sink takes events again")
		}
		*st = stall{calls: calls}
		s.component.stalled.Store(false)
		return
	}
	if st.periods++; st.periods == 2 {
		s.component.stalled.Store(true)
		s.component.Log.Warn("this sink takes no events, and holds up what feeds it", "last_error", s.component.LastTrouble())
	}
}

func (g *Graph) describeStuck() string {
	var stuck []string
	for _, s := range g.sinks {
		if n := s.waiting(); n > 0 {
			stuck = append(stuck, fmt.Sprintf("%s is stuck with %d batches pending", s.component.Name, n))
		}
	}
	if stuck == nil {
		return "no sink is stuck, but a source or a step is still busy"
	}
	return strings.Join(stuck, ", ")
}
