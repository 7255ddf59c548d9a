// Package ocsf is the ocsf step. It writes an event of a class of the Open Cybersecurity Schema Framework, from a plan
// that the compiler gives as data.
package ocsf

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Mapper runs one step for one goroutine.
type Mapper struct {
	writer
	w     *event.Workspace
	draft *event.Draft
	plan  Plan
	// class and base are made for the first event that needs them.
	class, base *layout
	// inputs has what Set and Copy have given for the event in hand, by the index of the attribute.
	inputs []input
	// taken has the fields whose values attributes hold without loss. They are left out of unmapped.
	taken []event.Slot
	// watched has the stretches of the new event that hold fields which later steps read.
	watched []stretch
	// endings has the end of metadata for each set of profiles that events have used lately.
	endings []ending
	// time is the input of that attribute if the plan has TimeOrNow, and otherwise nil.
	time *input
}

// ending is the JSON that closes metadata: its version and profiles.
type ending struct {
	profiles profileSet
	text     string
}

const mostEndings = 16

// input is what an attribute is given: a value, or if copies is set, the field to read it from.
type input struct {
	value  value.Value
	copies bool
	from   event.Slot
}

// NewMapper returns a Mapper that reads events from a Draft.
func NewMapper(w *event.Workspace, draft *event.Draft, plan Plan) *Mapper {
	m := &Mapper{
		writer: writer{c: &w.Context, converts: plan.Form == Mapped},
		w:      w, draft: draft, plan: plan, inputs: make([]input, len(plan.Attributes)),
	}
	if plan.TimeOrNow {
		i := slices.IndexFunc(plan.Attributes, func(a Attribute) bool { return a.Path == "time" })
		m.time = &m.inputs[i]
	}
	return m
}

// Set gives an attribute the value of an expression, or none if that has failed.
func (m *Mapper) Set(attribute int, v value.Value) {
	in := &m.inputs[attribute]
	in.value = m.c.Recover(v, "")
	in.copies = false
}

// Copy gives an attribute the value of a field.
func (m *Mapper) Copy(attribute int, from event.Slot) {
	in := &m.inputs[attribute]
	in.copies = true
	in.from = from
}

// Write makes the draft an OCSF event, with tag as its unmapped.source_type. If it cannot, it fails as an expression does.
func (m *Mapper) Write(e *event.Event, tag value.Value) {
	if m.class == nil {
		m.class = m.newLayout(m.plan.Class)
	}
	if m.time != nil && m.time.value.IsNull() {
		m.supplyMissingTime()
	}
	buffer := m.c.Buffer()
	l := m.class
	json, result := m.appendEvent(*buffer, l)
	if result == written && l.claims != nil {
		result = m.checkClaims(l)
	}
	if result == refused && m.plan.OrBaseEvent {
		if m.c.OnBaseEvent != nil {
			m.c.OnBaseEvent(m.plan.Class, &m.breach)
		}
		if m.base == nil {
			m.base = m.newLayout("base_event")
		}
		l = m.base
		json, result = m.appendEvent(json[:0], l)
	}
	end := len(json)
	if result == written {
		json, result = m.appendUnmapped(json, l, tag)
	}
	clear(m.inputs)
	*buffer = append(json, '}')
	if result == refused {
		m.c.Fail(m.breach.String())
		return
	}
	m.draft.Become(value.Finish(buffer))
	if !m.c.HasFailed() {
		m.locate(e, end, tag)
	}
}

// supplyMissingTime gives the attribute time the time of processing, unless it copies a field that has a value.
func (m *Mapper) supplyMissingTime() {
	if m.time.copies && !m.draft.Get(m.time.from).IsNull() {
		return
	}
	*m.time = input{value: value.Int(instant.Now().UnixMilli())}
	if m.c.OnEventWithoutTime != nil {
		m.c.OnEventWithoutTime()
	}
}

// appendEvent appends all but unmapped and the last brace. If the event uses a profile and lacks an attribute which
// that requires, a map writes it again without the profile.
func (m *Mapper) appendEvent(json []byte, l *layout) ([]byte, outcome) {
	m.banned = 0
	for {
		var present fieldSet
		var result outcome
		json, present, result = m.appendAttributes(json[:0], l)
		if result == refused {
			return json, refused
		}
		if m.used&l.record.demanding == 0 {
			return json, written
		}
		lacking := slices.IndexFunc(l.record.demands, func(f *field) bool { return m.used&f.profile != 0 && present&f.bit == 0 })
		if lacking < 0 {
			return json, written
		}
		demanded := l.record.demands[lacking]
		if !m.converts {
			return json, m.refuse("needs " + demanded.Name + ", since it uses that profile")
		}
		// A map does without the attributes of that profile.
		m.banned |= demanded.profile
	}
}

func (m *Mapper) appendAttributes(json []byte, l *layout) ([]byte, fieldSet, outcome) {
	m.used = 0
	m.taken = append(m.taken[:0], m.plan.Tag)
	m.watched = m.watched[:0]
	m.replaced = m.replaced[:0]
	json = append(json, l.header...)
	m.watch(l.isHeaderWatched, 0, len(json))
	var present fieldSet
	var result outcome
	if m.plan.Form == Open {
		json, present, result = m.appendOpen(json, l)
	} else {
		json, present, result = m.appendChildren(json, &l.node)
	}
	if result == refused {
		return json, 0, refused
	}

	start := len(json)
	json, result = m.appendNode(json, l.metadata)
	if result == refused {
		return json, 0, refused
	}
	if result == written {
		present |= l.metadata.bit
		json = append(json[:len(json)-len("}")], m.metadataEnding()...)
		m.watch(l.metadata.isWatched, start, len(json))
	}
	if !l.record.isMet(present) {
		return json, 0, m.refuseUnmet(l.record, present)
	}
	if l.record.AtLeastOne != nil && l.record.atLeastOne == 0 && !hasAnyPath(json, l.record.AtLeastOne) {
		return json, 0, m.refuse("needs at least one of " + strings.Join(l.record.AtLeastOne, ", "))
	}
	return json, present, written
}

// hasAnyPath is for a class whose constraint names attributes inside its objects. json lacks its last brace.
func hasAnyPath(json []byte, paths []string) bool {
	record := value.JSON(lex.View(append(json, '}')))
	return slices.ContainsFunc(paths, func(path string) bool {
		v := record
		for key := range strings.SplitSeq(path, ".") {
			v = v.Field(key)
		}
		return !v.IsNull()
	})
}

// appendOpen appends the attributes of an event whose fields the compiler does not know.
func (m *Mapper) appendOpen(json []byte, l *layout) ([]byte, fieldSet, outcome) {
	buffer := m.c.Buffer()
	*buffer = m.draft.AppendWithout(*buffer, m.taken)
	start := len(json)
	json, present, result := m.appendMembers(json, l.record, value.JSON(value.Finish(buffer)))
	m.watch(true, start, len(json))
	return json, present, result
}

// metadataEnding gives the ending for the profiles in use, from the cache if it is there.
func (m *Mapper) metadataEnding() string {
	for _, known := range m.endings {
		if known.profiles == m.used {
			return known.text
		}
	}
	if len(m.endings) == mostEndings {
		m.endings = m.endings[:0]
	}
	text := metadataEnding(m.used)
	m.endings = append(m.endings, ending{m.used, text})
	return text
}

func metadataEnding(used profileSet) string {
	ending := []byte(textMember("version", schema.Version))
	if used != 0 {
		ending = append(ending, `,"profiles":[`...)
		for i, name := range profileNames() {
			if used&(1<<i) != 0 {
				ending = lex.AppendQuoted(lex.Separate(ending), name)
			}
		}
		ending = append(ending, ']')
	}
	return string(ending) + "}"
}
