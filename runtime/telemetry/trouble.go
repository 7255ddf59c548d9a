package telemetry

import (
	"fmt"
	"sync"
	"time"
)

// troublePeriod is the usual time between two log lines about a component's trouble.
const troublePeriod = 30 * time.Second

// trouble is a component's latest error, from Trouble until Recovered.
type trouble struct {
	mu   sync.Mutex
	last error
	// happened is the time of last, and logged that of the latest log line about an error.
	happened, logged time.Time
	// isIdle is set by StopRetrying, until the next error.
	isIdle bool
	// announced says that an error was logged, and no recovery since.
	announced bool
	// wasEarly says that the latest error was logged before troublePeriod was over.
	wasEarly bool
}

// Trouble notes an error that the component will retry. The error must not quote an event or a credential.
func (c *Component) Trouble(err error) {
	t := &c.trouble
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = err
	t.happened = time.Now()
	t.isIdle = false
	isDue := time.Since(t.logged) >= troublePeriod
	// A new outage is logged at once, so that "working again" is not the log's last word. A component that keeps
	// flapping gets that only once in each period.
	isNews := !t.announced && !t.wasEarly
	if isDue || isNews {
		t.wasEarly = !isDue
		t.logged = time.Now()
		t.announced = true
		c.Log.Error("failing, and will keep trying", "error", err)
	}
}

// Recovered ends any Trouble.
func (c *Component) Recovered() {
	t := &c.trouble
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.announced {
		c.Log.Info("working again")
	}
	t.last = nil
	t.announced = false
}

// StopRetrying says that the component has nothing left to retry, so that it cannot know whether its Trouble goes on
// until new events come. The error stays, and says how old it is.
func (c *Component) StopRetrying() {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	c.trouble.isIdle = true
}

// LastTrouble gives the latest error since the component last worked, or nil.
func (c *Component) LastTrouble() error {
	t := &c.trouble
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last != nil && t.isIdle {
		return fmt.Errorf("at its last attempt, %v ago: %w", time.Since(t.happened).Truncate(time.Second), t.last)
	}
	return t.last
}
