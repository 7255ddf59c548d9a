package flow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Status is a running program's figures.
type Status struct {
	// State is "starting", "running" or "draining".
	State       string            `json:"state"`
	MemoryBytes int64             `json:"memory_bytes"`
	Components  []ComponentStatus `json:"components"`
	DeadLetters []Reason          `json:"dead_letters"`
}

// ComponentStatus is one component's figures. The counts are of events.
type ComponentStatus struct {
	Name        string   `json:"name"`
	Next        []string `json:"next,omitempty"`
	Received    int64    `json:"received"`
	Created     int64    `json:"created"`
	Sent        int64    `json:"sent"`
	SentBytes   int64    `json:"sent_bytes"`
	Filtered    int64    `json:"filtered"`
	Summarized  int64    `json:"summarized"`
	Dropped     int64    `json:"dropped"`
	DeadLetters int64    `json:"dead_letters"`
	Retries     int64    `json:"retries"`
	// Queued counts batches. Waited is how long senders have waited for the component in all.
	Queued         int64         `json:"queued"`
	Waited         time.Duration `json:"waited_ns"`
	Unacknowledged time.Duration `json:"unacknowledged_ns"`
	// Blocking says that a sender is waiting for it, and Stalled that it is a sink that takes nothing.
	Blocking bool   `json:"blocking"`
	Stalled  bool   `json:"stalled"`
	Error    string `json:"error,omitempty"`

	Rules    []RuleStatus     `json:"rules,omitempty"`
	Counters map[string]int64 `json:"counters,omitempty"`
	Gauges   map[string]int64 `json:"gauges,omitempty"`
}

// RuleStatus counts what a rule has taken. Rule is its index, or "default".
type RuleStatus struct {
	Rule       string `json:"rule"`
	SourceType string `json:"source_type"`
	Matches    int64  `json:"matches"`
}

// The counters that every component has in its status.
const (
	deadLettersCounter = "dead_letters"
	droppedCounter     = "dropped"
	retriesCounter     = "retries"
)

// Status may be called at any time once the graph is wired.
func (g *Graph) Status() Status {
	status := Status{State: "starting", MemoryBytes: g.budget.used.Load(), DeadLetters: g.reasons.list()}
	if g.reading.Err() != nil {
		status.State = "draining"
	} else if g.started.Load() {
		status.State = "running"
	}
	for _, c := range g.components {
		status.Components = append(status.Components, c.status())
	}
	return status
}

func (c *Component) status() ComponentStatus {
	s := ComponentStatus{
		Name: c.Name, Received: c.received.Load(), Created: c.created.Load(), Sent: c.sent.Load(), SentBytes: c.sentBytes.Load(),
		Filtered: c.filtered.Load(), Summarized: c.summarized.Load(), Waited: time.Duration(c.waited.Load()), Unacknowledged: c.backlog.age(),
		Stalled: c.stalled.Load(), Counters: map[string]int64{}, Gauges: map[string]int64{},
	}
	if idle := time.Duration(clock() - c.moved.Load()); c.waiting.Load() > 0 {
		s.Blocking, s.Waited = idle > time.Second, s.Waited+idle
	}
	for _, next := range c.next {
		s.Next = append(s.Next, next.Name)
	}
	for _, in := range c.inboxes {
		s.Queued += int64(len(in.batches))
	}
	if err := c.LastTrouble(); err != nil {
		s.Error = err.Error()
	}
	if c.routes != nil && len(c.routes.Routes)+len(c.routes.Routes[0].SourceType) > 1 {
		s.Rules = c.routes.status()
	}
	c.mu.Lock()
	counters, gauges := slices.Clone(c.counters), slices.Clone(c.gauges)
	c.mu.Unlock()
	standard := map[string]*int64{deadLettersCounter: &s.DeadLetters, droppedCounter: &s.Dropped, retriesCounter: &s.Retries}
	for _, counter := range counters {
		if figure := standard[counter.name]; figure != nil {
			*figure = counter.Count()
		} else {
			s.Counters[counter.name] = counter.Count()
		}
	}
	for _, g := range gauges {
		s.Gauges[g.name] += g.read()
	}
	return s
}

// status counts what went by a sender's label or credential under the default.
func (r *routes) status() []RuleStatus {
	rules := make([]RuleStatus, r.fallback+1)
	for i, route := range r.Routes {
		if i <= r.fallback {
			rules[i].Rule, rules[i].SourceType = strconv.Itoa(i), route.SourceType
		}
		rules[min(i, r.fallback)].Matches += r.matches[i].Load()
	}
	rules[r.fallback].Rule = "default"
	return rules
}

// Reason is why some events have lately become dead letters.
type Reason struct {
	Component string    `json:"component"`
	Reason    string    `json:"reason"`
	Count     int64     `json:"count"`
	Last      time.Time `json:"last"`
}

const maxReasons = 20

type reasons struct {
	mu     sync.Mutex
	recent []Reason
}

func (r *reasons) add(component, reason string, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.recent, func(known Reason) bool { return known.Reason == reason && known.Component == component })
	if i < 0 {
		if len(r.recent) == maxReasons {
			r.recent = newestFirst(r.recent)[:maxReasons-1]
		}
		i, r.recent = len(r.recent), append(r.recent, Reason{Component: component, Reason: strings.Clone(reason)})
	}
	r.recent[i].Count, r.recent[i].Last = r.recent[i].Count+1, now
}

func newestFirst(recent []Reason) []Reason {
	slices.SortFunc(recent, func(a, b Reason) int { return cmp.Compare(b.Last.UnixNano(), a.Last.UnixNano()) })
	return recent
}

func (r *reasons) list() []Reason {
	r.mu.Lock()
	defer r.mu.Unlock()
	return newestFirst(append([]Reason{}, r.recent...))
}
