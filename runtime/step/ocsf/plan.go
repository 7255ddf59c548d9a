package ocsf

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Plan is an ocsf step, as the compiler has checked it.
type Plan struct {
	Class string
	Form  Form
	// OrBaseEvent makes a base event of one that lacks what the class requires.
	OrBaseEvent bool
	// HasUnmapped says that the events which come to a map may have an unmapped already, which the new one takes in.
	HasUnmapped bool
	// TimeOrNow gives the time of processing to an event whose attribute time gets no value, and reports that.
	TimeOrNow  bool
	Attributes []Attribute
	// Tag is the slot of source_type, which moves to unmapped.
	Tag event.Slot
}

// Form says what a Plan's Attributes are.
type Form uint8

// The forms.
const (
	// Mapped attributes make a new event. What does not fit is left out, and what is not taken goes to unmapped.
	Mapped Form = iota
	// Known attributes are all that the event can have. One that does not fit is a failure.
	Known
	// Open is Known for an event that may have any field. Its Attributes are only metadata, unmapped, activity_id and those of Derived.
	Open
)

// Attribute says where an attribute gets its value: from Constant, from the field From if Copies is set, or else from a
// call of Mapper.Set or Mapper.Copy for each event.
type Attribute struct {
	// Path has keys joined by dots.
	Path string
	// Constant is JSON.
	Constant string
	Copies   bool
	From     event.Slot
	// IsProved says that any value but null fits.
	IsProved bool
}

// node is a part of the tree from which events are written: one attribute of a Plan, an object whose attributes are its
// children, or several constant attributes in a row.
type node struct {
	shape shape
	// input has the value of a node without children.
	input *input
	*field
	// isFixed says that the input is a constant.
	isFixed bool
	// children are the attributes of an object, and record is its definition. That is nil if OCSF allows any attribute.
	children []*node
	record   *record
	// ownCaption is the sibling of an enum, if the Plan has it too.
	ownCaption *node

	// constant is all that the node writes, if that is the same for each event. constantProfiles are those that it uses.
	constant         string
	constantProfiles profileSet
	// orElse is written if nothing else is.
	orElse string
	// present has the bits of the attributes that it writes.
	present fieldSet
	// isWatched says that later steps read one of those attributes, so its span must be found in the new event.
	isWatched bool
}

// shape says how a node is written.
type shape uint8

const (
	object shape = iota
	constantText
	enum
	// proved is a value that the compiler has shown to fit. anyText fits if it is a string.
	proved
	anyText
	// single is any other value that is no object or list.
	single
	// composite is a list, or an object that one expression gives whole.
	composite
)

func shapeOf(f *field, source *Attribute) shape {
	switch {
	case f.caption != nil:
		return enum
	case f.List || f.object != nil:
		return composite
	case source.IsProved:
		return proved
	case f.scalar.base == text && f.scalar.fits == nil && f.members == nil:
		return anyText
	}
	return single
}

// layout is how the events of one class are written.
type layout struct {
	node
	header          string
	isHeaderWatched bool
	// unmapped is nil unless the Plan has that attribute.
	metadata, unmapped *node
	// claims are the attributes of Derived that the event may have already. activity is its activity_id.
	claims   []Attribute
	activity node
}

func (m *Mapper) newLayout(className string) *layout {
	class := classNamed(className)
	l := &layout{node: node{record: class}, header: class.header()}
	l.isHeaderWatched = m.watches("class_uid", "class_name", "category_uid", "category_name")
	isFallback := className != m.plan.Class
	if isFallback {
		l.add([]string{"activity_id"}, &Attribute{Constant: "0"}, nil)
	}
	for i := range m.plan.Attributes {
		if slices.Contains(Derived, m.plan.Attributes[i].Path) {
			l.claims = append(l.claims, m.plan.Attributes[i])
			continue
		}
		path := strings.Split(m.plan.Attributes[i].Path, ".")
		if !isFallback || Survives(schema.Load().Classes[m.plan.Class], path[0]) {
			l.add(path, &m.plan.Attributes[i], &m.inputs[i])
		}
	}
	if isFallback {
		if l.child("severity_id") == nil {
			l.add([]string{"severity_id"}, &Attribute{Constant: "0"}, nil)
		}
		l.child("severity_id").orElse = `,"severity_id":0,"severity":"Unknown"`
	}
	if l.claims != nil {
		l.activity = *l.child("activity_id")
	}
	l.metadata = l.remove("metadata")
	l.unmapped = l.remove("unmapped")
	l.pairCaptions()
	for _, child := range append(l.children, l.metadata) {
		child.isWatched = m.watches(child.Name, child.Sibling) || child.Name == "activity_id" && m.watches("type_uid", "type_name")
	}
	m.foldConstants(&l.node)
	l.metadata.pairCaptions()
	m.foldConstants(l.metadata)
	return l
}

// Survives reports whether an attribute of a class means the same in a base event, and so is kept in one.
func Survives(class *schema.Record, name string) bool {
	base := schema.Load().Classes["base_event"]
	if base.Attribute(name) == nil || name == "activity_id" || name == "activity_name" {
		return false
	}
	own := class.Attribute(name)
	return own != nil && own.Object == base.Attribute(name).Object && slices.Equal(own.Enum, base.Attribute(name).Enum)
}

// watches reports whether the program reads any of these top-level fields.
func (m *Mapper) watches(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m.w.Table.Root.Child(name) != nil })
}

// add puts an attribute below a node. given is where Set and Copy leave its value.
func (n *node) add(path []string, source *Attribute, given *input) {
	for _, name := range path {
		parent := n
		n = parent.child(name)
		if n == nil {
			n = parent.newChild(name)
		}
	}
	n.shape = shapeOf(n.field, source)
	n.isFixed = source.Constant != ""
	n.input = given
	if n.isFixed || source.Copies {
		n.input = &input{value: value.JSON(source.Constant), copies: source.Copies, from: source.From}
	}
}

func (n *node) newChild(name string) *node {
	child := new(node)
	if n.record != nil {
		child.field = n.record.fields[name]
	} else {
		child.field = &field{Attribute: &schema.Attribute{Name: name}, label: lex.NewLabel(name)}
	}
	if child.object != nil {
		child.record = child.object()
	}
	child.present = child.bit
	n.children = append(n.children, child)
	return child
}

func (n *node) child(name string) *node {
	i := slices.IndexFunc(n.children, func(child *node) bool { return child.Name == name })
	if i < 0 {
		return nil
	}
	return n.children[i]
}

func (n *node) remove(name string) *node {
	removed := n.child(name)
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child == removed })
	return removed
}

// pairCaptions moves each caption, such as status, from the children to its enum, such as status_id. The enum's value
// decides whether the caption is kept.
func (n *node) pairCaptions() {
	for _, child := range slices.Clone(n.children) {
		if child.caption != nil {
			child.ownCaption = n.remove(child.Sibling)
		}
		child.pairCaptions()
	}
}

func (n *node) isConstant() bool {
	if n.input != nil {
		return n.isFixed && (n.ownCaption == nil || n.ownCaption.isConstant())
	}
	return !slices.ContainsFunc(n.children, func(child *node) bool { return !child.isConstant() })
}

// foldConstants writes the constant attributes inside a node once, and joins neighbours into one text.
func (m *Mapper) foldConstants(n *node) {
	var folded []*node
	for _, child := range n.children {
		m.fold(child)
		if len(folded) == 0 || !folded[len(folded)-1].canJoin(child) {
			folded = append(folded, child)
			continue
		}
		run := folded[len(folded)-1]
		run.constant += child.constant
		run.constantProfiles |= child.constantProfiles
		run.present |= child.present
	}
	n.children = folded
}

// canJoin reports whether a node and the next can be written as one constant text.
func (n *node) canJoin(next *node) bool {
	return n.constant != "" && next.constant != "" && n.isWatched == next.isWatched
}

// fold turns a node into constant text if it is the same for every event, and otherwise folds its children.
func (m *Mapper) fold(n *node) {
	if n.isConstant() {
		m.used = 0
		m.banned = 0
		m.replaced = m.replaced[:0]
		json, result := m.appendNode(nil, n)
		// These two profiles require an attribute, so an event may have to do without what belongs to them.
		mayBeBanned := m.used&(profileOf("cloud")|profileOf("osint")) != 0
		if result == written && !mayBeBanned && len(m.replaced) == 0 {
			n.shape = constantText
			n.constant = string(json)
			n.constantProfiles = m.used
			return
		}
	}
	m.foldConstants(n)
}
