package ocsf

import (
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

// This file deals with what an event without a map says in the attributes that the step sets.

// replacement is a value of the event's own that contradicts the step's.
type replacement struct {
	path string
	old  value.Value
}

// replacedKey is where unmapped lists them.
const replacedKey = "replaced"

// noteReplaced keeps a value that the step overwrites. A map has no need, since the field is then not taken.
func (w *writer) noteReplaced(name string, old value.Value) {
	if !w.converts && old.Exists() {
		w.replaced = append(w.replaced, replacement{name, old})
	}
}

// replacedWithin notes the attribute in which the replacements from first on lie.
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
			id = class.UID*100 + activity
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

// appendOwnUnmapped appends the event's own unmapped, with the replacements after any that it has. hasTag leaves out its
// source_type, since the routed one wins.
func (m *Mapper) appendOwnUnmapped(json []byte, own value.Value, hasTag bool) []byte {
	json = append(json, '{')
	for quoted, encoded := range lex.Members(m.c.Encode(own)) {
		key := lex.KeyText(quoted)
		if key == "source_type" && hasTag || key == replacedKey && len(m.replaced) > 0 {
			continue
		}
		json = append(lex.Separate(json), quoted...)
		json = append(append(json, ':'), encoded...)
	}
	if len(m.replaced) > 0 {
		json = m.appendReplaced(lex.Separate(json), own.Field(replacedKey))
	}
	return append(json, '}')
}

func (m *Mapper) appendReplaced(json []byte, earlier value.Value) []byte {
	json = append(json, `"`+replacedKey+`":[`...)
	if earlier.Kind() == value.KindList {
		for element := range earlier.Elements() {
			json = element.AppendJSON(lex.Separate(json))
		}
	} else if earlier.Exists() {
		json = earlier.AppendJSON(json)
	}
	for _, each := range m.replaced {
		json = append(lex.Separate(json), `{"name":`...)
		json = lex.AppendQuoted(json, each.path)
		json = append(json, `,"value":`...)
		json = append(each.old.AppendJSON(json), '}')
	}
	return append(json, ']')
}
