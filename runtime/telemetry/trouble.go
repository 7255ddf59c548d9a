package telemetry

import (
	"sync"
	"time"
)

// troublePeriod is the least time between two log lines about a component's trouble.
const troublePeriod = 30 * time.Second

type trouble struct {
	mu     sync.Mutex
	last   error
	logged time.Time
	// announced says that the log's last word is of trouble.
	announced bool
}

// Trouble notes an error that the component will retry. It must not quote an event or a credential.
func (c *Component) Trouble(err error) {
	t := &c.trouble
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = err
	if time.Since(t.logged) >= troublePeriod {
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

// LastTrouble gives the latest error since the component last worked, or nil.
func (c *Component) LastTrouble() error {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	return c.trouble.last
}
