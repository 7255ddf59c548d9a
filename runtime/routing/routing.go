// Package routing decides the source type of each record.
package routing

import (
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Rules are a source's routing. The zero value leaves events untagged.
type Rules struct {
	// Routes has an entry for each rule, and last the default.
	Routes []Route
	// Conditions says what each rule tests, for people to read.
	Conditions []string
	// Labels has the routes that a sender's label or credential can name.
	Labels []Route
	// Tag is the field source_type.
	Tag scan.Field
	// ByName picks a route from the driver's fields, such as a file's name, or gives Undecided. It may be nil if the
	// first rule is on the content.
	ByName func(c *value.Context, meta value.Value) int
	// ByContent picks a route for a record that ByName left undecided. If the source's format could not
	// read the record, e has its Raw and no fields.
	ByContent func(c *value.Context, e *event.Event) int
}

// Undecided stands for a route that depends on each record: a rule on the content comes before any rule that the
// driver's fields match.
const Undecided = -1

// Route is what happens to the records that a rule takes.
type Route struct {
	SourceType string
	Discard    bool
	// KeepsLabel is set on a default that leaves the source type to the sender.
	KeepsLabel bool
	// Format is nil where the source's own applies.
	Format format.Format
	// Encoding is nil where the source's own applies. It counts only if the route is chosen before the input is read.
	Encoding charset.Encoding
	// Parser, if not nil, makes the steps that run before next.
	Parser func(w *flow.Worker, next flow.Step) flow.Step
	// TakesLines says that the parser may be given an event that IsLine.
	TakesLines bool
	// MovesTag says that the Parser puts the source type into unmapped, as OCSF has no attribute for it.
	MovesTag bool
	// MovesSomeTags says that the Parser does so for only some of its events.
	MovesSomeTags bool
	// Scrub is for the dead letters of the Parser.
	Scrub *scrub.Rules
}

// A sender's label may end up in the name of a file or an index, so there are only so many.
const (
	// A sender's label may end up in the name of a file or an index, so the number and the length of labels are
	// limited.
	maxLabels      = 256
	maxLabelLength = 128
	unknownLabel   = "unknown"
)

// Router applies Rules, and counts their matches. In its Routes, the rules and the default are followed by the Labels.
type Router struct {
	Rules
	// Fallback is the index of the default.
	Fallback int

	byLabel   map[string]int
	component *telemetry.Component
	// matches counts the records of each route, and files the inputs that it has discarded unread.
	matches, files []atomic.Int64

	mu   sync.RWMutex
	tags map[string]value.Value
}

// NewRouter returns the Router of a source, and adds the counts of its matches to the source's status.
func NewRouter(rules Rules, c *telemetry.Component) *Router {
	if len(rules.Routes) == 0 {
		rules.Routes = []Route{{}}
	}
	r := &Router{Rules: rules, Fallback: len(rules.Routes) - 1, byLabel: map[string]int{}, component: c, tags: map[string]value.Value{}}
	for i, route := range rules.Labels {
		r.byLabel[route.SourceType] = len(rules.Routes) + i
	}
	r.Routes = slices.Concat(rules.Routes, rules.Labels)
	r.matches = make([]atomic.Int64, len(r.Routes))
	r.files = make([]atomic.Int64, len(r.Routes))
	if len(r.Routes) > 1 || r.Routes[0].SourceType != "" {
		c.Report(r.report)
	}
	return r
}

// ForName gives the route for an input with these fields of its driver, or Undecided.
func (r *Router) ForName(c *value.Context, meta value.Value) int {
	switch {
	case r.ByName != nil:
		return r.ByName(c, meta)
	case r.ByContent != nil:
		return Undecided
	}
	return r.Fallback
}

// Resolve gives route, unless that is a default which keeps the sender's label. Then it gives the label's route.
func (r *Router) Resolve(route int, label string) int {
	if route == r.Fallback && r.Routes[route].KeepsLabel {
		return r.ForLabel(label)
	}
	return route
}

// ForLabel gives the route that a label names, or the default.
func (r *Router) ForLabel(label string) int {
	if label == "" {
		label = unknownLabel
	}
	route, isNamed := r.byLabel[label]
	if isNamed {
		return route
	}
	return r.Fallback
}

// TagOf gives a source type as the value of the field.
func TagOf(sourceType string) value.Value {
	return value.JSON(string(lex.AppendQuoted(nil, sourceType)))
}

var unknownTag = TagOf(unknownLabel)

// TagForLabel gives the source type for a label that has no route of its own.
func (r *Router) TagForLabel(label string) value.Value {
	if label == "" {
		return unknownTag
	}
	r.mu.RLock()
	tag, known := r.tags[label]
	r.mu.RUnlock()
	if known {
		return tag
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.tags) >= maxLabels || len(label) > maxLabelLength {
		r.component.Warn("labels_made_unknown", 1, "senders use too many labels, or too long ones, so the new ones become unknown",
			slog.Int("max_labels", maxLabels), slog.Int("max_length", maxLabelLength))
		return unknownTag
	}
	tag = TagOf(label)
	r.tags[strings.Clone(label)] = tag
	return tag
}

// Count notes records that have taken a route.
func (r *Router) Count(route int, records int64) { r.matches[route].Add(records) }

// CountFile notes a file or an object that a route has discarded unread.
func (r *Router) CountFile(route int) { r.files[route].Add(1) }

// report adds each rule's counts to the status. Records that a sender's label or credential has routed count under the
// default.
func (r *Router) report(status *telemetry.ComponentStatus) {
	rules := make([]telemetry.RuleStatus, r.Fallback+1)
	for i, route := range r.Routes {
		if i <= r.Fallback {
			rules[i] = telemetry.RuleStatus{Rule: strconv.Itoa(i), SourceType: route.SourceType, Discards: route.Discard}
		}
		rules[min(i, r.Fallback)].Matches += r.matches[i].Load()
		rules[min(i, r.Fallback)].Files += r.files[i].Load()
	}
	rules[r.Fallback].Rule = "default"
	for i, condition := range r.Conditions {
		rules[i].Condition = condition
	}
	status.Rules = rules
}
