package telemetry

import (
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"
)

// RecentPeriod is how often EndPeriod must be called. A component's recent events are those of the current period and
// of the one before.
const RecentPeriod = AlarmHold / 2

// outcomes has a component's counts of events and of dead letters at one moment.
type outcomes struct{ events, letters int64 }

// recent has the outcomes at the start of the current period, and of the one before.
type recent struct {
	mu                sync.Mutex
	previous, current outcomes
}

func (c *Component) outcomes() outcomes {
	return outcomes{events: c.Received.Load() + c.Created.Load(), letters: c.Counter(DeadLetters).Count()}
}

// EndPeriod makes the events before the period that now ends too old to count as recent.
func (c *Component) EndPeriod() {
	now := c.outcomes()
	c.recent.mu.Lock()
	defer c.recent.mu.Unlock()
	c.recent.previous = c.recent.current
	c.recent.current = now
}

// describeFailures gives a warning if more than half of the recent events have become dead letters, and else "".
func (c *Component) describeFailures() string {
	c.recent.mu.Lock()
	start := c.recent.previous
	c.recent.mu.Unlock()
	now := c.outcomes()
	letters := now.letters - start.letters
	// A letter may be counted before its event is.
	events := max(now.events-start.events, letters)
	if 2*letters <= events {
		return ""
	}
	return fmt.Sprintf("%s of its last %s events have become dead letters", humanize.Comma(letters), humanize.Comma(events))
}
