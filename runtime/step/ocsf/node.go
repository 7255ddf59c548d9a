package ocsf

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/value"
)

// appendChildren appends the attributes of an object, each after a comma. In a map, one that does not fit is left out.
func (m *Mapper) appendChildren(json []byte, n *node) ([]byte, fieldSet, outcome) {
	var present fieldSet
	for _, child := range n.children {
		start := len(json)
		taken := len(m.taken)
		result := written
		switch child.shape {
		case constantText:
			json = append(json, child.constant...)
			m.used |= child.constantProfiles
		case object:
			json, result = m.appendObject(json, child)
		case enum:
			json, result = m.appendEnum(json, child)
		default:
			// This repeats valueOf, which is too large to be inlined.
			v, from := child.input.value, noField
			if child.input.copies {
				from = child.input.from
				v = m.draft.Get(from)
			}
			if !v.Exists() {
				continue
			}
			json, result = m.appendLeaf(json, child, v, from)
		}
		switch {
		case result == written:
			present |= child.present
		case result == refused && !m.converts:
			return json, 0, refused
		case child.orElse != "":
			json = append(json[:start], child.orElse...)
			m.taken = m.taken[:taken]
			present |= child.present
		}
		m.watch(child.isWatched, start, len(json))
	}
	return json, present, written
}

func (m *Mapper) appendNode(json []byte, n *node) ([]byte, outcome) {
	switch n.shape {
	case object:
		return m.appendObject(json, n)
	case enum:
		return m.appendEnum(json, n)
	default:
		v, from := m.valueOf(n)
		return m.appendLeaf(json, n, v, from)
	}
}

// noField is what valueOf gives for a value that is no copy of a field.
const noField event.Slot = -1

// valueOf gives the value of a node without children, and the field that it is a copy of.
func (m *Mapper) valueOf(n *node) (value.Value, event.Slot) {
	in := n.input
	if in.copies {
		return m.draft.Get(in.from), in.from
	}
	return in.value, noField
}

// appendLeaf appends a node without children. If that says all that the field `from` did, the field counts as taken.
func (m *Mapper) appendLeaf(json []byte, n *node, v value.Value, from event.Slot) ([]byte, outcome) {
	start := len(json)
	kind := v.Kind()
	result := written
	m.isLossy = false
	switch {
	case kind == value.KindNull:
		return json, absent
	case n.profile&m.banned != 0 || n.shape == composite:
		json, result = m.appendMember(json, n.field, v)
	case n.shape == proved:
		json = v.AppendJSON(n.label.Append(json))
	case n.shape == anyText && kind == value.KindString:
		json = v.AppendJSON(n.label.Append(json))
		if m.converts && len(json)-start == len(n.label.Text())+len(`""`) {
			return json[:start], absent
		}
	default:
		json, result = m.appendScalar(n.label.Append(json), n.field, v)
		if result == refused {
			m.within(n.Name)
		}
	}
	if result != written {
		return json[:start], result
	}
	m.used |= n.profile
	if from != noField && !m.isLossy {
		m.taken = append(m.taken, from)
	}
	return json, written
}

// appendEnum appends an id with its caption. The event's own caption is kept beside 99, or where there is no id.
func (m *Mapper) appendEnum(json []byte, n *node) ([]byte, outcome) {
	v, from := m.valueOf(n)
	// The usual id is computed, and has no caption of the event's own beside it.
	hasNoCaption := n.ownCaption == nil || !n.ownCaption.input.copies && n.ownCaption.input.value.IsNull()
	if hasNoCaption && from == noField && n.profile&m.banned == 0 {
		if v.IsNull() {
			return json, absent
		}
		number, isNumber := v.Int64()
		id := n.memberOf(number)
		if isNumber && id != nil {
			m.used |= n.profile
			return append(json, id.whole...), written
		}
	}
	json, result := m.appendLeaf(json, n, v, from)
	if result == refused && !m.converts {
		return json, refused
	}
	id := m.member
	own := absent // what became of the event's own caption
	if n.ownCaption != nil {
		v, from = m.valueOf(n.ownCaption)
		if result != written || id.isOther || m.c.Is(v, id.caption) {
			json, own = m.appendLeaf(json, n.ownCaption, v, from)
		} else {
			m.noteReplaced(n.Sibling, v)
		}
	}
	if own == refused && !m.converts {
		return json, refused
	}
	if result != written {
		return json, result
	}
	if own != written {
		json = append(json, id.captioned...)
	}
	return append(json, id.implied...), written
}

// appendObject appends an object that the plan has attributes for. If it is left out, their fields are not taken.
func (m *Mapper) appendObject(json []byte, n *node) ([]byte, outcome) {
	if n.profile&m.banned != 0 {
		return json, absent
	}
	// These are restored if the object is left out.
	start, taken, used := len(json), len(m.taken), m.used
	json = n.label.Append(json)
	if n.List {
		json = append(json, '[')
	}
	opening, replaced := len(json), len(m.replaced)
	json, present, result := m.appendChildren(json, n)
	m.replacedWithin(replaced, n.Name)
	switch {
	case result == refused:
	case len(json) == opening:
		result = absent
	case n.record != nil && !n.record.isMet(present):
		result = m.refuseUnmet(n.record, present)
	}
	if result == refused {
		m.within(n.Name)
	}
	if result != written {
		m.taken = m.taken[:taken]
		m.used = used
		return json[:start], result
	}
	m.used |= n.profile
	json = closeRecord(json, opening)
	if n.List {
		json = append(json, ']')
	}
	return json, written
}
