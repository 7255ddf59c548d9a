package telemetry

import (
	"slices"
	"strings"
	"time"
)

// Patience is how long a source may get nothing in, before it counts as blocked.
const Patience = 5 * time.Second

// noticeableWait is how long senders must wait for a component, before it counts as blocking them.
const noticeableWait = time.Second

// Status is a running program's figures.
type Status struct {
	// State is "starting", "running" or "draining".
	State       string            `json:"state"`
	MemoryBytes int64             `json:"memory_bytes"`
	Components  []ComponentStatus `json:"components"`
	DeadLetters []Reason          `json:"dead_letters"`
	// DeadLetterTotal is the sum of DeadLetters. DeadLetterPlaces names the sinks and the file that get the letters.
	DeadLetterTotal  int64    `json:"dead_letter_total"`
	DeadLetterPlaces []string `json:"dead_letter_places,omitempty"`
}

// TakesNothing reports whether every source that still reads is blocked.
func (s Status) TakesNothing() bool {
	isAnyBlocked := false
	for _, c := range s.Components {
		if c.Reading && !c.Blocked {
			return false
		}
		isAnyBlocked = isAnyBlocked || c.Reading
	}
	return isAnyBlocked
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
	// Blocking says that a sender has waited for the component for noticeableWait. Stalled is for a sink that takes no events.
	Blocking bool `json:"blocking"`
	Stalled  bool `json:"stalled"`
	// Reading is for a source of outside input that has not finished. Blocked says that it can take no input now.
	Reading bool   `json:"reading,omitempty"`
	Blocked bool   `json:"blocked,omitempty"`
	Error   string `json:"error,omitempty"`
	// Warnings tell what is wrong now, besides an Error that is being retried.
	Warnings []string `json:"warnings,omitempty"`

	// SourceTypes has what a source has read, or a sink has delivered, for each source type.
	SourceTypes []SourceTypeStatus `json:"source_types,omitempty"`

	Rules    []RuleStatus     `json:"rules,omitempty"`
	Counters map[string]int64 `json:"counters,omitempty"`
	Gauges   map[string]int64 `json:"gauges,omitempty"`
	// Lost has the counters of losses again, by what was lost.
	Lost map[string]int64 `json:"lost,omitempty"`
}

// RuleStatus counts what a rule has taken. Rule is its index, or "default".
type RuleStatus struct {
	Rule       string `json:"rule"`
	SourceType string `json:"source_type"`
	// Matches counts records. Files counts the files and objects that the rule has discarded unread.
	Matches int64 `json:"matches"`
	Files   int64 `json:"files,omitempty"`
	// Discards says that the rule drops what it takes.
	Discards bool `json:"discards,omitempty"`
	// Condition is what the rule tests. The default has none.
	Condition string `json:"condition,omitempty"`
}

// SourceTypeStatus has the bytes of one source type. A source sets ReceivedBytes, and a sink SentBytes.
type SourceTypeStatus struct {
	SourceType    string `json:"source_type"`
	ReceivedBytes int64  `json:"received_bytes"`
	SentBytes     int64  `json:"sent_bytes"`
}

// Status gives the component's figures. It may be called at any time.
func (c *Component) Status() ComponentStatus {
	standstill := c.Entering.Standstill()
	s := ComponentStatus{
		Name:           c.Name,
		Received:       c.Received.Load(),
		Created:        c.Created.Load(),
		Sent:           c.Sent.Load(),
		SentBytes:      c.SentBytes.Load(),
		Filtered:       c.Filtered.Load(),
		Summarized:     c.Summarized.Load(),
		Waited:         time.Duration(c.Entering.total.Load()) + standstill,
		Unacknowledged: c.Backlog.Age(),
		Blocking:       standstill > noticeableWait,
		Stalled:        c.Stalled.Load(),
		Blocked:        c.HeldUp.Standstill() > Patience,
		Counters:       map[string]int64{},
		Gauges:         map[string]int64{},
		Lost:           map[string]int64{},
	}
	err := c.LastTrouble()
	if err != nil {
		s.Error = err.Error()
	}
	c.mu.Lock()
	counters := slices.Clone(c.counters)
	reports := slices.Clone(c.reports)
	c.mu.Unlock()
	for _, counter := range counters {
		s.addCounter(counter.name, counter.Count())
	}
	for _, fill := range reports {
		fill(&s)
	}
	failures := c.describeFailures()
	if failures != "" {
		s.Warnings = append(s.Warnings, failures)
	}
	return s
}

func (s *ComponentStatus) addCounter(name string, count int64) {
	switch name {
	case DeadLetters:
		s.DeadLetters = count
	case Dropped:
		s.Dropped = count
	case Retries:
		s.Retries = count
	default:
		s.Counters[name] = count
	}
	if things, isLoss := strings.CutPrefix(name, lostPrefix); isLoss {
		s.Lost[things] = count
	}
}
