package telemetry

import (
	"fmt"
	"sync"
	"time"
)

// AlarmHold is how long an Alarm's warning stays after it was last raised.
const AlarmHold = 30 * time.Second

// Alarm is a warning of something that happens now and then, such as a refused request. Nothing signals that such a
// cause has ended, so the warning says how long ago it last happened, and expires.
type Alarm struct {
	mu      sync.Mutex
	message string
	raised  time.Time
}

// NewAlarm returns an alarm that shows among the component's warnings for AlarmHold after each Raise.
func (c *Component) NewAlarm() *Alarm {
	a := new(Alarm)
	c.Warning(a.current)
	return a
}

// Raise shows a message, which must not quote an event or a credential.
func (a *Alarm) Raise(message string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.message = message
	a.raised = time.Now()
}

func (a *Alarm) current() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	age := time.Since(a.raised)
	if age > AlarmHold {
		return ""
	}
	return fmt.Sprintf("%s (last %v ago)", a.message, age.Truncate(time.Second))
}

// Warning adds a warning to the status for as long as describe gives one. describe may be called at any time.
func (c *Component) Warning(describe func() string) {
	c.Report(func(status *ComponentStatus) {
		warning := describe()
		if warning != "" {
			status.Warnings = append(status.Warnings, warning)
		}
	})
}
