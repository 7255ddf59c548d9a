package sigma

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// windows is the one product whose events say which log source they are from.
const windows = "windows"

// guard gives the node that chooses a rule's events, or nil if the rule sees all.
func (l *loader) guard(d *document) *Node {
	source := d.logSource
	if source.Product != windows {
		return nil
	}
	// A category or a service in the step's own `logsource` holds for all its events, and needs no test.
	if l.options.LogSource.Category != "" {
		source.Category = ""
	}
	if l.options.LogSource.Service != "" {
		source.Service = ""
	}
	if source.Category != "" && categories[source.Category] == nil && providers[source.Category] == "" {
		l.warnOfUnknown(d, "category", source.Category, slices.Sorted(maps.Keys(categories)))
		source.Category = ""
	}
	if source.Service != "" && channels[source.Service] == nil {
		l.warnOfUnknown(d, "service", source.Service, slices.Sorted(maps.Keys(channels)))
		source.Service = ""
	}
	if l.guards[source] == nil {
		l.guards[source] = guardOf(source, d.pos(lookup(d.root, "logsource")))
	}
	return l.guards[source]
}

func (l *loader) warnOfUnknown(d *document, part, name string, known []string) {
	pos := d.pos(lookup(lookup(d.root, "logsource"), part))
	help := "give the rule a sigma step of its own, with `logsource`, behind a `where` that picks its events"
	if near, ok := diag.Nearest(name, known); ok {
		help = fmt.Sprintf("did you mean %q? If not, %s", near, help)
	}
	l.warn(diag.UnknownName, pos, "the Windows %s %q is unknown, so it does not narrow the events that the rule sees", part, name).
		Help = help
}

// guardOf gives the guard for a known category and service, or nil if there is neither.
func guardOf(source LogSource, pos diag.Pos) *Node {
	var parts []*Node
	if source.Service != "" {
		parts = append(parts, anyPattern("Channel", pos, channels[source.Service]...))
	}
	if provider := providers[source.Category]; provider != "" {
		parts = append(parts, anyPattern("Provider_Name", pos, provider))
	}
	var kinds []*Node
	for _, kind := range categories[source.Category] {
		kinds = append(kinds, join(OpAnd, anyEventID(kind.ids, pos), anyPattern("Channel", pos, channels[kind.service]...)))
	}
	if len(kinds) > 0 {
		parts = append(parts, join(OpOr, kinds...))
	}
	if other := otherEventTypes[source.Category]; other != "" {
		parts = append(parts, not(anyPattern("EventType", pos, other)))
	}
	if len(parts) == 0 {
		return nil
	}
	return join(OpAnd, parts...)
}

func anyPattern(field string, pos diag.Pos, patterns ...string) *Node {
	var nodes []*Node
	for _, pattern := range patterns {
		nodes = append(nodes, leaf(Test{Pos: pos, Field: field, Kind: KindPattern, Pattern: parsePattern(pattern)}))
	}
	return join(OpOr, nodes...)
}

func anyEventID(ids []int, pos diag.Pos) *Node {
	var nodes []*Node
	for _, id := range ids {
		nodes = append(nodes, leaf(Test{Pos: pos, Field: "EventID", Kind: KindNumber, Number: float64(id), Digits: strconv.Itoa(id)}))
	}
	return join(OpOr, nodes...)
}

// warnOfStrayMatches warns of each rule that matches any event without its fields, if the step has rules for several
// products. The rule would alert on all the events of the other products.
func (l *loader) warnOfStrayMatches(rules []*Rule) {
	products := map[string]bool{}
	for _, rule := range rules {
		products[rule.LogSource.Product] = true
	}
	if len(products) < 2 || l.options.LogSource != (LogSource{}) {
		return
	}
	for _, rule := range rules {
		if rule.Guard == nil && holdsWithoutFields(rule, rule.Condition) {
			l.warn(diag.Schema, rule.Pos, "the rule sees every event, and matches each that lacks its fields").
				Help = fmt.Sprintf("give it a sigma step of its own that gets only the events of %s, or `exclude` it", rule.LogSource)
		}
	}
}

// holdsWithoutFields reports whether a node of a rule holds on an empty event.
func holdsWithoutFields(rule *Rule, node *Node) bool {
	holds := func(child *Node) bool { return holdsWithoutFields(rule, child) }
	switch node.Op {
	case OpAnd:
		return !slices.ContainsFunc(node.Children, func(child *Node) bool { return !holds(child) })
	case OpOr:
		return slices.ContainsFunc(node.Children, holds)
	case OpNot:
		return !holds(node.Children[0])
	case OpSelection:
		return holds(rule.Selections[node.Selection].Node)
	default:
		return node.Test.Kind == KindNull
	}
}
