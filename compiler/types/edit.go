package types

import (
	"cmp"

	"github.com/pipec-dev/pipec/compiler/model"
)

// With gives the record t with one field replaced.
func (t *Type) With(key string, field *Type) *Type {
	t = t.unfolded()
	fields := t.fields.put(key, field)
	if fields == t.fields {
		return t
	}
	return t.edit(func(t *Type) { t.fields = fields })
}

// Set gives the type of a record after a value is put at a path of keys. Parents are created, and one
// that is no record is replaced; created says why a new parent has no other field.
func (t *Type) Set(path model.Path, value *Type, created *Cause) *Type {
	written := t.write(path, value, created)
	if len(path) > 1 && value.MayBeNull() {
		// A null result creates no parents.
		return union(written, t.Remove(path, created))
	}
	return written
}

func (t *Type) write(path model.Path, value *Type, created *Cause) *Type {
	if len(path) == 0 {
		return value
	}
	parent := t
	if t.Kinds != model.Record {
		parent = union(t.Only(model.Record), Closed(cmp.Or(t.Gone, created)))
	}
	return parent.With(path[0].Key, parent.own(path[0].Key).write(path[1:], value, created))
}

// Remove gives the type of a value after what path leads to is taken out of it.
func (t *Type) Remove(path model.Path, cause *Cause) *Type {
	switch {
	case len(path) == 0 && t.Gone != nil && t.Gone.Removed && !t.Assumed:
		return t
	case len(path) == 0:
		return Missing(cause)
	case path[0].Kind == model.Key && t.May(model.Record):
		return t.With(path[0].Key, t.own(path[0].Key).Remove(path[1:], cause))
	case path[0].Kind == model.Key || !t.May(model.List):
		return t
	}
	element := orAny(t.element).Remove(path[1:], cause)
	if path[0].Kind == model.Index || len(path) == 1 {
		element = union(orAny(t.element), element)
	}
	return t.edit(func(t *Type) { t.element = element })
}

// Update applies change to what a path of keys leads to, where it can be there.
func (t *Type) Update(path model.Path, change func(*Type) *Type) *Type {
	switch {
	case t.Gone != nil:
		return t
	case len(path) == 0:
		return change(t)
	case path[0].Kind != model.Key || !t.May(model.Record):
		return t
	}
	before := t.own(path[0].Key)
	after := before.Update(path[1:], change)
	if after == before {
		return t
	}
	return t.With(path[0].Key, after)
}

// Narrow gives the type of t once the value at a path is known to pass a test. change gives the values that pass it.
// If null does not pass, the path's parents are known to be records.
func (t *Type) Narrow(path model.Path, change func(*Type) *Type) *Type {
	t = t.Update(path, change)
	if change(Of(model.Null)).May(model.Null) {
		return t
	}
	for i := 1; i < len(path) && path[i].Kind == model.Key; i++ {
		t = t.Update(path[:i], func(parent *Type) *Type { return parent.Only(model.Record) })
	}
	return t
}

// Overlay gives the type of a field that is top where that is present, and below otherwise.
func Overlay(top, below *Type) *Type {
	switch {
	case top.Gone != nil && !top.Assumed:
		return below
	case !top.MayBeNull():
		return top
	}
	both := union(top, below)
	// A declared order is kept, even though the other side might be an undeclared field of the same name.
	for _, side := range []*Type{top, below} {
		if both.Order == nil && side.Order != nil {
			both = both.edit(func(t *Type) { t.Order = side.Order })
		}
	}
	return both
}

// Merge gives the type of the record t after the fields of other are copied into it.
func (t *Type) Merge(other *Type) *Type {
	if other == Unknown {
		return other
	}
	if !other.May(model.Record) {
		return t
	}
	t, other = t.unfolded(), other.unfolded()
	overlay := func(below, top *Type) *Type {
		merged := other.inside(model.Record, cmp.Or(top, other.rest, Any))
		kept := cmp.Or(below, t.rest, Any)
		if top != nil && top.Gone == nil && kept == Any && merged.MayBeNull() {
			// The event may have had a field of that name, but the spec surely means the merged one.
			return merged.Assume()
		}
		return Overlay(merged, kept)
	}
	return t.edit(func(merged *Type) {
		merged.fields = merge(t.fields, other.fields, overlay)
		merged.rest = overlay(nil, nil)
	})
}

// Redact gives the type of a value after each string in it that matches is rewritten.
func (t *Type) Redact(matches func(string) bool) *Type {
	if t == nil || t == Unknown || t == Any {
		return t
	}
	after := *t
	after.fold = nil
	after.element = t.element.Redact(matches)
	after.rest = t.rest.Redact(matches)
	after.fields = merge(t.fields, nil, func(field, _ *Type) *Type { return field.Redact(matches) })
	if t.May(model.String) {
		after.bounds = nil
	}
	tested := 0
	for value := range t.Values() {
		text, isText := Unquote(value)
		if isText && (tested > maxTested || matches(text)) {
			after.listed &^= model.String
			break
		}
		tested++
	}
	if after.same(t) {
		return t
	}
	return new(after)
}

// RedactNumbers gives the type of a value in which a number at a path, or in a list there, may have become a string.
func (t *Type) RedactNumbers(path model.Path) *Type {
	if t == nil || t == Unknown || t == Any {
		return t
	}
	if len(path) > 0 && path[0].Kind == model.Key {
		return t.Update(path[:1], func(field *Type) *Type { return field.RedactNumbers(path[1:]) })
	}
	after := t
	element := t.element.RedactNumbers(path[min(1, len(path)):])
	if element != t.element {
		after = t.edit(func(t *Type) { t.element = element })
	}
	if len(path) == 0 && t.May(model.Number) {
		return union(after, Of(model.String))
	}
	return after
}

// Parts gives the type of a piece of a string or a list: the same kinds and elements, but no listed values or bounds.
func (t *Type) Parts() *Type {
	return t.edit(func(t *Type) { *t = Type{Kinds: t.Kinds, Assumed: t.Assumed, element: t.element} })
}
