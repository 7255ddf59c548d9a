package trace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/step/detect"
	"github.com/pipec-dev/pipec/runtime/trial"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Trace is what has happened in one run.
type Trace struct {
	// Starts has the first Visit of each record in the order of their lines, and then that of each summary.
	Starts []*Visit
	byNote map[int64]*Visit
}

// Visit is an event at one step, or a record at its source's routing.
type Visit struct {
	// Arrival is set in the first Visit of a record, which has no Place and no Event.
	Arrival *Arrival
	Place
	// Event is the JSON that came to the step.
	Event string
	// Operands are the fields that the step decides by, and Locals those that it has defined.
	Operands, Locals []Value
	// Rules is set for a sigma step. It has the rules that matched, and then some that nearly matched.
	Rules []detect.Verdict
	// Branch is the one that an if or a switch has chosen: `then`, `else` or `case "key"`. An ocsf step has one if it falls back.
	Branch string

	// Previous is nil for the first Visit of a record or a summary. Next has several Visits after a fork, an unroll or
	// a topic. It is empty where the event has reached a sink, has become a dead letter or is gone: see Loss.
	Previous *Visit
	Next     []*Visit
	probe    int
}

// Arrival is a record as the routing saw it.
type Arrival struct {
	trial.Arrival
	From *model.Source
	// By is the rule that took it. It is nil for the default, the sender's label or a source without rules.
	By *model.Rule
}

// Value is a field or a local. Its JSON is empty if it is absent.
type Value struct{ Name, JSON string }

// Follow puts the notes of one run together.
func (p *Probes) Follow(notes []trial.Note) *Trace {
	t := &Trace{byNote: map[int64]*Visit{}}
	// An event's earlier notes have lower IDs, in whatever order the workers have printed them.
	for _, note := range slices.SortedFunc(slices.Values(notes), func(a, b trial.Note) int { return cmp.Compare(a.ID, b.ID) }) {
		t.byNote[note.ID] = p.visit(t, note)
	}
	for _, visit := range t.byNote {
		slices.SortStableFunc(visit.Next, func(a, b *Visit) int { return a.probe - b.probe })
	}
	slices.SortStableFunc(t.Starts, compareStarts)
	return t
}

// visit adds a note to the trace, and gives the Visit that its event is at.
func (p *Probes) visit(t *Trace, note trial.Note) *Visit {
	if note.Arrival != nil {
		start := &Visit{Arrival: p.arrival(*note.Arrival)}
		t.Starts = append(t.Starts, start)
		return start
	}
	at := p.sites[note.Probe]
	previous := t.byNote[note.Previous]
	if at.hasSelections {
		previous.Rules = rulesIn(note.Values[0])
		return previous
	}
	var values []Value
	for i, name := range at.names {
		values = append(values, valueOf(name, note.Values[i]))
	}
	if at.place.Step == nil {
		previous.Locals = values
		previous.Branch = at.branch
		return previous
	}
	visit := &Visit{Place: at.place, Event: string(note.Event), Operands: values, Previous: previous, probe: note.Probe}
	if previous == nil {
		t.Starts = append(t.Starts, visit)
	} else {
		previous.Next = append(previous.Next, visit)
		previous.noteBaseEvent(visit.Event)
	}
	return visit
}

func rulesIn(account string) (verdicts []detect.Verdict) {
	_ = json.Unmarshal([]byte(account), &verdicts) // the program has written it from this type
	return verdicts
}

// noteBaseEvent sets the Branch of an ocsf step that has fallen back, given the event that has left it.
func (v *Visit) noteBaseEvent(after string) {
	step, isOCSF := v.Step.(*model.OCSF)
	if !isOCSF || !step.OrBaseEvent {
		return
	}
	class, hasClass := value.JSON(after).Field("class_uid").Int64()
	if hasClass && class == 0 {
		v.Branch = "otherwise base_event"
	}
}

// valueOf shows a local without a value as null, since a local is never absent.
func valueOf(name, json string) Value {
	isWholeLocal := strings.HasPrefix(name, "$") && !strings.ContainsAny(name, ".[")
	if isWholeLocal {
		json = cmp.Or(json, "null")
	}
	return Value{name, json}
}

func (p *Probes) arrival(noted trial.Arrival) *Arrival {
	index := slices.IndexFunc(p.spec.Sources, func(s *model.Source) bool { return "sources."+s.Name == noted.Source })
	arrival := &Arrival{Arrival: noted, From: p.spec.Sources[index]}
	routing := arrival.From.Routing
	if routing != nil && noted.Rule < len(routing.Rules) {
		arrival.By = routing.Rules[noted.Rule]
	}
	return arrival
}

func compareStarts(a, b *Visit) int {
	switch {
	case a.Arrival != nil && b.Arrival != nil:
		return cmp.Compare(a.Arrival.Line, b.Arrival.Line)
	case a.Arrival != nil:
		return -1
	case b.Arrival != nil:
		return 1
	}
	return a.probe - b.probe
}

// At gives the last Visit of an event. note is the After of its trial.Output, or the offset in its dead letter's
// origin. That is 0 for a record that could not be decoded, and the result is then nil.
func (t *Trace) At(note int64) *Visit { return t.byNote[note] }

// Start gives the first Visit on the way to this one.
func (v *Visit) Start() *Visit {
	for v.Previous != nil {
		v = v.Previous
	}
	return v
}

// Ends gives the last Visit of each event that has come from this one.
func (v *Visit) Ends() (ends []*Visit) {
	if len(v.Next) == 0 {
		return []*Visit{v}
	}
	for _, next := range v.Next {
		ends = append(ends, next.Ends()...)
	}
	return ends
}
