package xmltree

import "strings"

// ReadWindowsEvent is Read for one Event element, whose children become the fields of the document. Attributes are
// plain fields, namespaces are left out, and each Data element is under its Name.
func (t *Tree) ReadWindowsEvent(text string, scratch *[]byte, maxDepth int) error {
	err := t.Read(text, scratch, maxDepth)
	if err != nil {
		return err
	}
	event := t.nodes[document].child
	t.simplify(document)
	if t.nodes[event].key != "Event" || t.field(event, "System") == none {
		return errNoWindowsEvent
	}
	t.nodes[document] = t.nodes[event]
	for i := t.nodes[document].child; i != none; i = t.nodes[i].next {
		switch t.nodes[i].key {
		case "System":
			t.shapeSystem(i)
		case "EventData":
			t.shapeData(i)
		case "UserData":
			t.unwrap(i)
			t.shapeData(i)
		}
	}
	// Attributes become plain fields last, since the shaping above tells them from elements.
	for i := range t.nodes {
		t.nodes[i].isAttribute = false
	}
	return nil
}

// simplify removes the declarations of namespaces below a node, and the prefixes of elements.
func (t *Tree) simplify(parent id) {
	link := &t.nodes[parent].child
	for *link != none {
		n := &t.nodes[*link]
		if n.isAttribute && (n.key == "xmlns" || strings.HasPrefix(n.key, "xmlns:")) {
			*link = n.next
			continue
		}
		if !n.isAttribute {
			n.key = n.key[strings.IndexByte(n.key, ':')+1:]
			t.simplify(*link)
		}
		link = &n.next
	}
}

// shapeSystem gives each field of System one type, whichever attributes an event has.
func (t *Tree) shapeSystem(system id) {
	t.nodes[system].isRecord = true
	for i := t.nodes[system].child; i != none; i = t.nodes[i].next {
		n := &t.nodes[i]
		switch n.key {
		case "Provider", "TimeCreated", "Correlation", "Execution", "Security":
			n.isRecord = true
		case "EventID":
			// Its attribute Qualifiers becomes the next field.
			qualifiers := n.child
			if qualifiers != none && t.nodes[qualifiers].next == none {
				t.nodes[qualifiers].next = n.next
				n.next = qualifiers
				n.child = none
			}
		}
	}
}

// unwrap takes away the one element that UserData has around its fields, and keeps its name as the field xml_name.
func (t *Tree) unwrap(data id) {
	wrapper := t.nodes[data].child
	if wrapper == none {
		return
	}
	n := &t.nodes[wrapper]
	if n.isAttribute || n.next != none || n.key == "Data" || !isBlank(n.text) {
		return
	}
	*n = node{key: "xml_name", text: n.key, next: n.child}
}

// shapeData puts each Data element under its Name. Those without one are the list Data.
func (t *Tree) shapeData(data id) {
	t.nodes[data].isRecord = true
	for i := t.nodes[data].child; i != none; i = t.nodes[i].next {
		n := &t.nodes[i]
		switch {
		case n.isAttribute:
			// EventData may have a Name of its own, which must not mix with a Data of that name.
			n.key = t.join("@", n.key)
		case n.key == "Data" || n.key == "ComplexData":
			isNamed := t.takeName(n)
			n.isListed = !isNamed
		}
	}
}

// takeName makes an element's attribute Name its key, and reports whether it has one.
func (t *Tree) takeName(element *node) bool {
	for link := &element.child; *link != none; link = &t.nodes[*link].next {
		n := &t.nodes[*link]
		if n.isAttribute && n.key == "Name" {
			element.key = n.text
			*link = n.next
			return true
		}
	}
	return false
}
