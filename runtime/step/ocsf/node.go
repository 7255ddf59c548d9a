package ocsf

import "github.com/pipec-dev/pipec/runtime/value"

// appendChildren appends the attributes of an object, each after a comma. In a map, one that does not fit is left out.
func (m *Mapper) appendChildren(json []byte, n *node) ([]byte, fieldSet, outcome) {
	var present fieldSet
	for _, child := range n.children {
		start, taken, result := len(json), len(m.taken), written
		if child.constant != "" {
			json = append(json, child.constant...)
			m.used |= child.constantProfiles
		} else {
			json, result = m.appendNode(json, child)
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
	switch {
	case n.source == nil:
		return m.appendObject(json, n)
	case n.caption != nil:
		return m.appendEnum(json, n)
	}
	return m.appendLeaf(json, n)
}

func (m *Mapper) inputOf(n *node) input {
	switch {
	case n.source.Copies:
		return input{value: m.draft.Get(n.source.From), copies: true, from: n.source.From}
	case n.source.Constant != "":
		return input{value: value.JSON(n.source.Constant)}
	}
	in := m.inputs[n.index]
	if in.copies {
		in.value = m.draft.Get(in.from)
	}
	return in
}

func (m *Mapper) appendLeaf(json []byte, n *node) ([]byte, outcome) {
	in := m.inputOf(n)
	if in.value.IsNull() {
		return json, absent
	}
	if n.source.IsProved {
		m.used |= n.profile
		return in.value.AppendJSON(n.label.Append(json)), written
	}
	m.isLossy = false
	json, result := m.appendMember(json, n.field, in.value)
	if result == written && in.copies && !m.isLossy {
		m.taken = append(m.taken, in.from)
	}
	return json, result
}

// appendEnum appends an id with its caption. The event's own caption is kept beside 99, or where there is no id.
func (m *Mapper) appendEnum(json []byte, n *node) ([]byte, outcome) {
	json, result := m.appendLeaf(json, n)
	if result == refused && !m.converts {
		return json, refused
	}
	id, own := m.member, absent
	if n.ownCaption != nil && (result != written || id.isOther || m.c.Is(m.inputOf(n.ownCaption).value, id.caption)) {
		json, own = m.appendLeaf(json, n.ownCaption)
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
	start, taken, used := len(json), len(m.taken), m.used
	json = n.label.Append(json)
	if n.List {
		json = append(json, '[')
	}
	opening := len(json)
	json, present, result := m.appendChildren(json, n)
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
