// Package types says what is known about a value at compile time, and how steps change that.
// A Type is never modified once it is made, so versions of an event share their parts.
package types

import (
	"iter"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Scalar is the kinds that an enum can list.
const Scalar = model.Bool | model.Number | model.String

// Type is a set of JSON values.
type Type struct {
	// Kinds holds Null if the value may be null or absent. It is 0 in a branch that never runs.
	Kinds model.Kinds
	// Gone is set for a field that cannot be read.
	Gone *Cause
	// Assumed marks a type that nothing enforces, such as that of a field of the suricata format. It is good enough to
	// report a mistake, but not to leave out a test at run time.
	Assumed bool
	// Order lists the values of an @ordered() field, as JSON text.
	Order []string
	// LostOrder marks the union of an @ordered() field with other text, which has no Order any more.
	LostOrder bool
	Meaning   Meaning
	// LowerKeys marks a record whose keys are all in lower case.
	LowerKeys bool
	// MovedTag marks an event whose source_type can be read by that name, but is written inside unmapped.
	MovedTag bool
	// OCSF is the type of those of the events that an ocsf step has made, or nil if there are none.
	OCSF *Type
	// Spoiled points at an edit since that ocsf step which may have made those events invalid, or is nil.
	Spoiled *Cause
	// Alerts points at a sigma step that has made some of the events, whose former fields are therefore in event.
	Alerts *Cause

	// listed are the kinds whose every possible value is in values.
	listed model.Kinds
	values *set
	// domain is the declared enum that values came from. A filter narrows values, but not this.
	domain *set
	bounds []model.Bound

	// A nil element or rest is Any.
	element *Type
	fields  *tree[*Type]
	rest    *Type
	// fold, if set, stands for fields and rest, which are then nil.
	fold *fold
}

// Meaning is what a function has made of a string or a number.
type Meaning uint8

// The meanings.
const (
	Plain Meaning = iota
	// Time is RFC 3339 in UTC.
	Time
	// Duration is a number of seconds.
	Duration
	LowerCase
	UpperCase
)

type set = tree[struct{}]

// Cause says why a field cannot be there.
type Cause struct {
	// Reason completes the sentence `field "x" cannot be here: `.
	Reason string
	// Note points at the responsible part of the spec. Its Pos is zero if there is none.
	Note diag.Note
	// Removed is set when a step took the field away by name, so that it is no typo.
	Removed bool
}

var (
	// Any is the type of a value about which nothing is known.
	Any = &Type{Kinds: model.Any}
	// Unknown stands in after an error. It absorbs every other type, and no check complains about it.
	Unknown = &Type{Kinds: model.Any}
	// Never has no values.
	Never = &Type{}
	// OpenRecord is a record that may have any field.
	OpenRecord = &Type{Kinds: model.Record}
)

// Of gives the type of every value of these kinds.
func Of(kinds model.Kinds) *Type {
	if kinds == model.Any {
		return Any
	}
	return &Type{Kinds: kinds}
}

// Missing gives the type of a field that cannot be there.
func Missing(cause *Cause) *Type { return &Type{Kinds: model.Null, Gone: cause} }

// ListOf gives the type of lists of element.
func ListOf(element *Type) *Type { return &Type{Kinds: model.List, element: element} }

// RecordOf gives the type of records whose every field is of type rest. Add others with Set.
func RecordOf(rest *Type) *Type { return &Type{Kinds: model.Record, rest: rest} }

// Closed gives the type of the record with no fields.
func Closed(cause *Cause) *Type { return RecordOf(Missing(cause)) }

// edit gives a changed copy of t.
func (t *Type) edit(change func(*Type)) *Type {
	if t == Unknown {
		return t
	}
	edited := *t
	change(&edited)
	return &edited
}

// May reports whether a value can be of one of these kinds.
func (t *Type) May(kinds model.Kinds) bool { return t.Kinds&kinds != 0 }

// MayBeNull is May(Null), but does not trust an assumed type.
func (t *Type) MayBeNull() bool { return t.Assumed || t.May(model.Null) }

// Excludes reports whether t has values besides null, and none is of these kinds.
// An Int and a Float count as the same kind.
func (t *Type) Excludes(kinds model.Kinds) bool {
	if kinds&model.Number != 0 {
		kinds |= model.Number
	}
	return t.May(model.Any&^model.Null) && !t.May(kinds&^model.Null)
}

// OrNull adds null.
func (t *Type) OrNull() *Type {
	if t.May(model.Null) {
		return t
	}
	return t.edit(func(t *Type) { t.Kinds |= model.Null })
}

// Only keeps the values of these kinds.
func (t *Type) Only(kinds model.Kinds) *Type {
	if t.Kinds&^kinds == 0 {
		return t
	}
	return t.edit(func(t *Type) {
		t.Kinds &= kinds
		t.Gone = nil
	})
}

// Assume marks t as a claim that nothing enforces.
func (t *Type) Assume() *Type {
	if t.Assumed || t == Any {
		return t
	}
	return t.edit(func(t *Type) { t.Assumed = true })
}

// WithMeaning sets Meaning.
func (t *Type) WithMeaning(meaning Meaning) *Type {
	if t.Meaning == meaning {
		return t
	}
	return t.edit(func(t *Type) { t.Meaning = meaning })
}

// WithLowerKeys sets LowerKeys.
func (t *Type) WithLowerKeys() *Type { return t.edit(func(t *Type) { t.LowerKeys = true }) }

// WithMovedTag sets MovedTag.
func (t *Type) WithMovedTag(isMoved bool) *Type {
	if t.MovedTag == isMoved {
		return t
	}
	return t.edit(func(t *Type) { t.MovedTag = isMoved })
}

// WithOCSF sets OCSF and Spoiled.
func (t *Type) WithOCSF(events *Type, spoiled *Cause) *Type {
	if t.OCSF == events && t.Spoiled == spoiled {
		return t
	}
	return t.edit(func(t *Type) { t.OCSF, t.Spoiled = events, spoiled })
}

// WithAlerts sets Alerts.
func (t *Type) WithAlerts(step *Cause) *Type {
	if t.Alerts == step {
		return t
	}
	return t.edit(func(t *Type) { t.Alerts = step })
}

// Field gives the type of reading a key.
func (t *Type) Field(key string) *Type {
	if t.LowerKeys && key != strings.ToLower(key) && !t.fields.has(key) {
		return Missing(&Cause{Reason: "header names are in lower case"})
	}
	return t.inside(model.Record, t.own(key))
}

// Element gives the type of a list's elements.
func (t *Type) Element() *Type { return t.Only(model.List).inside(model.List, orAny(t.element)) }

// Get gives the type of reading a path.
func (t *Type) Get(path model.Path) *Type {
	for _, segment := range path {
		switch {
		case t.Gone != nil:
			return t
		case segment.Kind == model.Key:
			t = t.Field(segment.Key)
		default:
			t = t.Element().OrNull()
		}
	}
	return t
}

// inside gives the type of reading a field or an element of t. part is its type if t is of this kind, a record or
// a list. If t may be anything else, the read may give null.
func (t *Type) inside(kind model.Kinds, part *Type) *Type {
	switch {
	case t == Unknown:
		return t
	case !t.May(kind):
		part = Never
	}
	if t.Kinds&^kind != 0 {
		part = part.OrNull()
	}
	if t.Assumed {
		part = part.Assume()
	}
	return part
}

// own gives the type of a field, given that the value is a record.
func (t *Type) own(key string) *Type {
	t = t.unfolded()
	if field, found := t.fields.get(key); found {
		return field
	}
	return orAny(t.rest)
}

func orAny(t *Type) *Type {
	if t == nil {
		return Any
	}
	return t
}

// Fields gives the fields that are known by name and can be read, sorted by name.
func (t *Type) Fields() iter.Seq2[string, *Type] {
	return func(yield func(string, *Type) bool) {
		for name, field := range t.fields.all() {
			if field.Gone == nil && !yield(name, field) {
				return
			}
		}
	}
}

// Knows reports whether a field is known by name.
func (t *Type) Knows(key string) bool {
	return t.unfolded().fields.has(key) && t.own(key).Gone == nil
}

// Names gives the names of the fields that are known and can be read.
func (t *Type) Names() []string {
	var names []string
	for name := range t.unfolded().Fields() {
		names = append(names, name)
	}
	return names
}

// IsClosed reports whether a record has no fields but those of Fields, even at run time.
func (t *Type) IsClosed() bool {
	rest := orAny(t.rest)
	return rest.Gone != nil && !rest.Assumed && !t.Assumed
}

// maxParts bounds the type that one expression can give. Without it, a chain of steps that each copy
// the event into a field would double the type every time.
const maxParts = 4096

// Bounded gives t, or only its kinds if it is very large.
func (t *Type) Bounded() *Type {
	if budget := maxParts; t.fitsIn(&budget) {
		return t
	}
	return &Type{Kinds: t.Kinds, Assumed: t.Assumed}
}

func (t *Type) fitsIn(budget *int) bool {
	if t == nil {
		return true
	}
	*budget--
	return *budget > 0 && t.element.fitsIn(budget) && t.rest.fitsIn(budget) &&
		t.fields.walk(func(_ string, field *Type) bool { return field.fitsIn(budget) })
}
