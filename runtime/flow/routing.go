package flow

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Routing decides the source type of each record. The zero Routing leaves events untagged.
type Routing struct {
	// Routes has an entry for each rule, and last the default.
	Routes []Route
	// Labels has the routes that a sender's label or credential can name.
	Labels []Route
	// Tag is the field source_type.
	Tag scan.Field
	// ByName picks a route from the driver's fields, or gives Undecided. It may be nil if no rule
	// on them comes first.
	ByName func(c *value.Context, meta value.Value) int
	// ByContent picks a route for a record that ByName left undecided. If the source's format could not
	// read the record, e has its Raw and no fields.
	ByContent func(c *value.Context, e *event.Event) int
}

// Undecided means that a rule on the content comes before any that matches the name.
const Undecided = -1

// Route is what happens to the records that a rule takes.
type Route struct {
	SourceType string
	Discard    bool
	// KeepsLabel is set on a default that leaves the source type to the sender.
	KeepsLabel bool
	// Format is nil where the source's own applies.
	Format format.Format
	// Parser, if not nil, makes the steps that run before next.
	Parser func(w *Worker, next Step) Step
}

// A sender's label may end up in the name of a file or an index, so there are only so many.
const (
	maxLabels      = 256
	maxLabelLength = 128
	unknownLabel   = "unknown"
)

// routes is a Routing at work. Its Routes go on with the Labels.
type routes struct {
	Routing
	fallback  int
	byLabel   map[string]int
	component *Component
	matches   []atomic.Int64

	mu   sync.RWMutex
	tags map[string]value.Value
}

func newRoutes(routing Routing, c *Component) *routes {
	if len(routing.Routes) == 0 {
		routing.Routes = []Route{{}}
	}
	r := &routes{Routing: routing, fallback: len(routing.Routes) - 1, byLabel: map[string]int{}, component: c, tags: map[string]value.Value{}}
	for i, route := range routing.Labels {
		r.byLabel[route.SourceType] = len(routing.Routes) + i
	}
	r.Routes = slices.Concat(routing.Routes, routing.Labels)
	r.matches = make([]atomic.Int64, len(r.Routes))
	return r
}

func (r *routes) byName(c *value.Context, meta value.Value) int {
	switch {
	case r.ByName != nil:
		return r.ByName(c, meta)
	case r.ByContent != nil:
		return Undecided
	}
	return r.fallback
}

// resolve follows a default that keeps the label to that label's own route, if it has one.
func (r *routes) resolve(route int, label string) int {
	if route == r.fallback && r.Routes[route].KeepsLabel {
		return r.forLabel(label)
	}
	return route
}

func (r *routes) forLabel(label string) int {
	if label == "" {
		label = unknownLabel
	}
	if route, named := r.byLabel[label]; named {
		return route
	}
	return r.fallback
}

func tagOf(sourceType string) value.Value {
	return value.JSON(string(lex.AppendQuoted(nil, sourceType)))
}

var unknownTag = tagOf(unknownLabel)

// tag gives the source type for a label that has no route of its own.
func (r *routes) tag(label string) value.Value {
	r.mu.RLock()
	tag, known := r.tags[label]
	r.mu.RUnlock()
	if known {
		return tag
	} else if label == "" {
		return unknownTag
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.tags) >= maxLabels || len(label) > maxLabelLength {
		if r.component.Counter("labels_made_unknown").Add(1) {
			r.component.Log.Warn("senders use too many labels, or too long ones, so the new ones become unknown", "max_labels", maxLabels, "max_length", maxLabelLength)
		}
		return unknownTag
	}
	r.tags[strings.Clone(label)] = tagOf(label)
	return r.tags[label]
}
