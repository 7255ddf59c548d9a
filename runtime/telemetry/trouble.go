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
	// lapses is when last no longer counts. It is zero if last counts until the component has recovered.
	lapses time.Time
	// announced says that the log's last word is of trouble.
	announced bool
}

// Trouble notes an error that the component will retry. It must not quote an event or a credential.
func (c *Component) Trouble(err error) {
	t := &c.trouble
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = err
	t.lapses = time.Time{}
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

// LetTroubleLapse ends the Trouble after AlarmHold, unless more comes. It is for a component that has nothing
// left to retry, and so may never learn that it works again.
func (c *Component) LetTroubleLapse() {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	c.trouble.lapses = time.Now().Add(AlarmHold)
}

// LastTrouble gives the latest error since the component last worked, or nil.
func (c *Component) LastTrouble() error {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	if !c.trouble.lapses.IsZero() && time.Now().After(c.trouble.lapses) {
		return nil
	}
	return c.trouble.last
}
