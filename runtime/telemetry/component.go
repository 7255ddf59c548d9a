// Package telemetry is what a running program says about itself: counts, trouble, losses and taps.
package telemetry

import (
	"cmp"
	"log/slog"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Component has the figures of a named part of a program, such as "sinks.archive".
type Component struct {
	Name string
	Log  *slog.Logger
	Traffic
	// Backlog has the input that a source has not acknowledged.
	Backlog Backlog
	// Entering times the senders that wait for the component to take a batch. HeldUp times the component's own waits,
	// for memory or for what it sends to.
	Entering, HeldUp Waits
	// Stalled is set while the component is a sink that takes no events.
	Stalled atomic.Bool

	trouble trouble
	recent  recent
	taps    atomic.Pointer[[]*Tap]

	mu       sync.Mutex
	counters []*Counter
	reports  []func(*ComponentStatus)
}

// NewComponent returns a component that logs under its name.
func NewComponent(name string, log *slog.Logger) *Component {
	return &Component{Name: name, Log: log.With("component", name)}
}

// NewPart gives a separate Component for a side task of c, so that a success of either does not clear the other's
// Trouble. The part's errors and retries show in c's status.
func (c *Component) NewPart() *Component {
	part := &Component{Name: c.Name, Log: c.Log}
	c.Report(func(status *ComponentStatus) {
		own := part.Status()
		status.Retries += own.Retries
		status.Error = cmp.Or(status.Error, own.Error)
	})
	return part
}

// Counter counts something that a user would want to know of, and is logged when the program ends.
type Counter struct {
	name  string
	count atomic.Int64
}

// The counters that every component has in its status.
const (
	DeadLetters = "dead_letters"
	Dropped     = "dropped"
	Retries     = "retries"
)

// ReplacedBytes is a source's counter of input that was not valid text, and became U+FFFD.
const ReplacedBytes = "replaced_bytes"

// SigmaMatches counts the matches of Sigma rules. Each rule has a counter of its own, named by SigmaCounter.
const SigmaMatches = "sigma_matches"

// SigmaCounter names the counter of a rule's matches. A level never has a colon, so the name can be split there again.
func SigmaCounter(level, rule string) string { return SigmaMatches + "@" + level + ":" + rule }

// lostPrefix starts the name of each counter of losses.
const lostPrefix = "lost_"

// Counter gives the component's counter of this name.
func (c *Component) Counter(name string) *Counter {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, counter := range c.counters {
		if counter.name == name {
			return counter
		}
	}
	counter := &Counter{name: name}
	c.counters = append(c.counters, counter)
	return counter
}

// Add counts n, and reports whether these are the first.
func (c *Counter) Add(n int) (areFirst bool) {
	total := c.count.Add(int64(n))
	return n > 0 && total == int64(n)
}

// Count gives the total.
func (c *Counter) Count() int64 { return c.count.Load() }

// Warn counts n under a name, and logs a warning for the first of them.
func (c *Component) Warn(counter string, n int, message string, details ...slog.Attr) {
	areFirst := c.Counter(counter).Add(n)
	if areFirst {
		c.Log.With(slog.GroupAttrs("", details...)).Warn(message)
	}
}

// Lost counts n things that the program could not keep from being lost, such as "datagrams". It logs the
// first loss, and another each time that the count has doubled.
func (c *Component) Lost(things string, n int, message string, details ...slog.Attr) {
	total := c.Counter(lostPrefix + things).count.Add(int64(n))
	before := total - int64(n)
	hasPassedPowerOfTwo := bits.Len64(uint64(total)) > bits.Len64(uint64(before))
	if hasPassedPowerOfTwo {
		c.Log.With(slog.GroupAttrs("", details...)).Error(message, lostPrefix+things, total)
	}
}

// Report registers fill, which adds to the component's status whenever that is read, from any goroutine.
func (c *Component) Report(fill func(*ComponentStatus)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reports = append(c.reports, fill)
}

// Gauge adds a figure that goes up and down to the status. Gauges of one name are summed. read may be called at any time.
func (c *Component) Gauge(name string, read func() int64) {
	c.Report(func(s *ComponentStatus) { s.Gauges[name] += read() })
}

// LogTotals logs the counters that are not zero, with one sum for all Sigma rules.
func (c *Component) LogTotals() {
	c.mu.Lock()
	counters := slices.Clone(c.counters)
	c.mu.Unlock()
	var counts []slog.Attr
	var matches int64
	for _, counter := range counters {
		switch {
		case strings.HasPrefix(counter.name, SigmaMatches+"@"):
			matches += counter.Count()
		case counter.Count() > 0:
			counts = append(counts, slog.Int64(counter.name, counter.Count()))
		}
	}
	if matches > 0 {
		counts = append(counts, slog.Int64(SigmaMatches, matches))
	}
	if counts != nil {
		c.Log.With(slog.GroupAttrs("", counts...)).Info("totals")
	}
}
