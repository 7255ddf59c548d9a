package event

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Slot numbers a path of a Draft.
type Slot int

// slot is a field in a Draft's tree of keys, or the event itself.
type slot struct {
	content
	parent *slot
	// node is nil unless events have a span for the field.
	node  *scan.Node
	label lex.Label
	// number is its Slot, if it has one.
	number    Slot
	hasNumber bool
	// era is the Draft's era when the slot was last opened for changes.
	era uint64
	// For an edited record, changed has the fields of its original text that were set or dropped, and added has the
	// new fields, which are written after that text. A field that was added and then dropped leaves a nil in added.
	changed, added []*slot
	children       index
	// key is for the index of its parent.
	key string
}

// content is what a slot holds for one event. Nothing is cleared between events: a content counts only while its
// stamp is the parent's version, and is loaded anew otherwise.
type content struct {
	stamp, version uint64
	value          value.Value
	place
}

// place says where a field is in its parent's text, and how it has been changed.
type place struct {
	// span is where the field lies in its parent's text, if it is there.
	span scan.Span
	// offset is where the value starts in the event's JSON, if isOriginal.
	offset uint32
	// position is the index in the parent's added, if isAdded.
	position uint32

	// isOriginal says that the value is still a part of the event's own JSON, so that the event's spans apply to it.
	isOriginal bool
	// isAdded says that it is in the parent's added.
	isAdded bool
	// isChanged says that it is in the parent's changed, and isCut that it has been dropped from the parent's text.
	isChanged, isCut bool
	// isEdited says that it is a record with changes inside.
	isEdited bool
	// isSearched says that all fields in its text have been loaded.
	isSearched bool
	// goesIfEmpty says that it is an edited record which is not written if it has no fields left.
	goesIfEmpty bool
}

func (s *slot) child(key string) *slot {
	known := s.children.find(key)
	if known != nil {
		return known
	}
	child := &slot{parent: s, key: key, label: lex.NewLabel(key)}
	if s.node != nil {
		child.node = s.node.Child(key)
	}
	s.children.add(child)
	return child
}

// isSurelyAbsent reports whether a field is known to be absent, because its parent has been searched and did not have
// it. The parent must be up to date.
func (s *slot) isSurelyAbsent() bool { return s.stamp != s.parent.version && s.parent.isSearched }

// attach lists a slot among the changes of its parent, which is open.
func (s *slot) attach() {
	parent := s.parent
	switch {
	case s.isAdded:
	case s.span.End == 0 || s.isCut:
		s.isAdded = true
		s.position = uint32(len(parent.added))
		parent.added = append(parent.added, s)
	case !s.isChanged:
		s.isChanged = true
		parent.changed = append(parent.changed, s)
	}
}

// forget drops the pointers into events of a slot and of all slots under it.
func (s *slot) forget() {
	s.content = content{}
	for _, child := range s.children.all {
		child.forget()
	}
}

// isFresh reports whether a slot is known to be up to date.
func (d *Draft) isFresh(s *slot) bool {
	return s.stamp == s.parent.version && (s.parent.era == d.era || s.parent == &d.root)
}

// refresh brings a slot and those above it up to date.
func (d *Draft) refresh(s *slot) {
	if s.parent != &d.root && !d.isFresh(s.parent) {
		d.refresh(s.parent)
	}
	if s.stamp != s.parent.version {
		d.load(s)
	}
}

// empty brings a slot up to date as an absent field.
func (d *Draft) empty(s *slot) {
	s.stamp = s.parent.version
	s.version = d.tick()
	s.value = value.Null()
	s.place = place{}
}

// load finds a field in its parent's text: by its span if there is one, and otherwise by a search.
func (d *Draft) load(s *slot) {
	parent := s.parent
	d.empty(s)
	switch {
	case parent.isSearched || parent.value.Kind() != value.KindRecord:
	case parent.isOriginal && s.node != nil:
		span := d.event.Spans[s.node.Field]
		if span.End != 0 {
			s.find(d.w.Encode(parent.value), scan.Span{Start: span.Start - parent.offset, End: span.End - parent.offset})
		}
	default:
		s.stamp = 0
		d.search(parent)
		s.stamp = parent.version
	}
}

// search loads all of a record's fields in one pass, so that its cost does not grow with the number of slots.
func (d *Draft) search(record *slot) {
	record.isSearched = true
	text := d.w.Encode(record.value)
	for i := 1; i < len(text)-1; {
		key, colon := lex.Key(text, i)
		end := lex.ValueEnd(text, colon+1)
		child := record.children.find(key)
		if child != nil && child.stamp != record.version {
			d.empty(child)
			child.find(text, scan.Span{Start: uint32(colon + 1), End: uint32(end)})
		}
		i = end + 1
	}
}

// find gives a slot the value at a span of its parent's text.
func (s *slot) find(text string, span scan.Span) {
	s.span = span
	s.value = value.JSON(text[span.Start:span.End])
	s.offset = s.parent.offset + span.Start
	s.isOriginal = s.parent.isOriginal
}
