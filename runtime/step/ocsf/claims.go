package ocsf

import (
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

// An event that comes to a step without a map may already have attributes that the step sets, such as class_uid or
// class_name. This file compares those "claims" with the step's own values.

// replacement is a value of the event's own that contradicts the step's.
type replacement struct {
	path string
	old  value.Value
}

// replacedKey is the key in unmapped that lists the replacements.
const replacedKey = "replaced"

// noteReplaced keeps a value that the step overwrites. A map needs no note, since the field then stays in unmapped.
func (w *writer) noteReplaced(name string, old value.Value) {
	if !w.converts && old.Exists() {
		w.replaced = append(w.replaced, replacement{name, old})
	}
}

// replacedWithin puts an object's name before the paths of the replacements that were noted in it, from the index first.
func (w *writer) replacedWithin(first int, name string) {
	for i := first; i < len(w.replaced); i++ {
		w.replaced[i].path = name + "." + w.replaced[i].path
	}
}

// checkClaims refuses an event whose ids say that it is something else, and notes the names that differ.
func (m *Mapper) checkClaims(l *layout) outcome {
	class := l.record
	given, _ := m.valueOf(&l.activity)
	activity, _ := given.Int64()
	for _, claim := range l.claims {
		v := m.draft.Get(claim.From)
		if !v.Exists() {
			continue
		}
		var id int64
		switch claim.Path {
		case "class_uid":
			id = class.UID
		case "category_uid":
			id = class.CategoryUID
		case "type_uid":
			id = class.typeUID(activity)
		default:
			if !m.c.Is(v, class.derivedText(claim.Path, activity)) {
				m.noteReplaced(claim.Path, v)
			}
			continue
		}
		claimed, isInteger := v.Int64()
		if !isInteger || claimed != id {
			m.refuse("is that of another class or activity")
			m.within(claim.Path)
			return refused
		}
	}
	return written
}

// derivedText gives a class's value for one of Derived that is text.
func (r *record) derivedText(path string, activity int64) string {
	switch path {
	case "class_name":
		return r.Caption
	case "category_name":
		return r.categoryName()
	case "type_name":
		return r.Caption + ": " + r.fields["activity_id"].memberOf(activity).caption
	}
	return schema.Version
}
