// Package detect is the sigma step: it makes an alert of each rule that package sigma finds an event to match.
package detect

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/step/sigma"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Detector turns an event into one alert after another. It belongs to one goroutine.
type Detector struct {
	w         *event.Workspace
	component *telemetry.Component
	compiled  *sigma.Rules
	matcher   *sigma.Matcher
	// rules has the JSON that stands for each rule in its alerts.
	rules []string
	// counters has a counter for each rule that has matched so far, and nil for the others.
	counters []*telemetry.Counter
	// unseen counts the events that Windows rules skip for lack of a Channel or an EventID. It is nil until there is one.
	unseen *telemetry.Counter

	// event is the caller's event, which Next overwrites with each alert. matched is a copy of it as Begin got it.
	event   *event.Event
	matched event.Event
	tag     value.Value
	// pending has the rules whose alerts are still to come.
	pending []int
	mark    event.Mark
}

// New returns a Detector. descriptions has the rule of an alert, as JSON, for each of the rules.
func New(w *event.Workspace, component *telemetry.Component, rules *sigma.Rules, descriptions []string) *Detector {
	return &Detector{
		w: w, component: component, compiled: rules, matcher: rules.NewMatcher(w.Table),
		rules: descriptions, counters: make([]*telemetry.Counter, len(descriptions)),
	}
}

// Begin matches an event, whose source type is tag. given has the values that the spec gives to fields of the rules.
func (d *Detector) Begin(e *event.Event, tag value.Value, given ...value.Value) {
	d.pending = d.matcher.Match(e, given...)
	lacking := d.matcher.Lacks()
	if lacking != "" {
		d.countUnseen(lacking)
	}
	if len(d.pending) == 0 {
		return
	}
	d.event = e
	d.matched = *e
	d.tag = tag
	d.mark = d.w.Mark()
}

// Next makes the event the next alert, or reports that there is none.
func (d *Detector) Next() bool {
	if len(d.pending) == 0 {
		d.matched = event.Event{} // an idle worker must not keep its last input from the collector
		d.tag = value.Value{}
		return false
	}
	rule := d.pending[0]
	d.pending = d.pending[1:]
	d.count(rule)

	d.w.Release(d.mark)
	d.adoptAlert(rule)
	return true
}

// adoptAlert makes the event a rule's alert. It knows where each member ends, which saves a walk through the event.
func (d *Detector) adoptAlert(rule int) {
	buffer := d.w.Buffer()
	json := append(*buffer, `{"rule":`...)
	ruleSpan := scan.Span{Start: uint32(len(json))}
	json = append(json, d.rules[rule]...)
	ruleSpan.End = uint32(len(json))

	json = append(json, `,"event":`...)
	eventSpan := scan.Span{Start: uint32(len(json))}
	json = d.matched.This().AppendJSON(json)
	eventSpan.End = uint32(len(json))

	var tagSpan scan.Span
	if !d.tag.IsNull() {
		json = append(json, `,"source_type":`...)
		tagSpan.Start = uint32(len(json))
		json = d.tag.AppendJSON(json)
		tagSpan.End = uint32(len(json))
	}
	*buffer = append(json, '}')

	*d.event = d.matched
	d.w.AdoptUnlocated(d.event, value.Finish(buffer))
	d.locate("rule", ruleSpan)
	d.locate("event", eventSpan)
	d.locate("source_type", tagSpan)
}

// locate gives a member of the alert its span, and the fields inside it theirs, as far as the program reads them.
func (d *Detector) locate(key string, span scan.Span) {
	node := d.w.Table.Root.Child(key)
	if node == nil || span.End == 0 {
		return
	}
	d.event.Spans[node.Field] = span
	if len(node.Children) > 0 {
		node.Locate(d.event.JSON, int(span.Start), d.event.Spans)
	}
}

func (d *Detector) count(rule int) {
	if d.counters[rule] == nil {
		name := cmp.Or(d.text(rule, "id"), d.text(rule, "title"))
		d.counters[rule] = d.component.Counter(telemetry.SigmaCounter(d.text(rule, "level"), name))
	}
	d.counters[rule].Add(1)
}

// text gives a part of a rule, or "" if it has none. The result lasts only as long as the event in hand.
func (d *Detector) text(rule int, key string) string {
	text, isText := d.w.Text(value.JSON(d.rules[rule]).Field(key))
	if !isText {
		return ""
	}
	return text
}

// Unseen gives the warning for an event that lacks a field by which Windows rules choose their events.
func Unseen(lacking string) string {
	return "Windows rules skip an event without " + lacking +
		": give the sigma step a `logsource` with a category, or say in `fields` where " + lacking + " is"
}

func (d *Detector) countUnseen(lacking string) {
	if d.unseen == nil {
		d.unseen = d.component.Counter("sigma_events_without_channel")
	}
	isFirst := d.unseen.Add(1)
	if isFirst {
		d.component.Log.Warn(Unseen(lacking))
	}
}
