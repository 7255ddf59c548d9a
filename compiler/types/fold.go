package types

import "github.com/pipec-dev/pipec/compiler/model"

// fold stands for the fields of a declared record that has not been written out, because its type is recursive or very
// large. They are worked out when a step reads or changes one, so a spec is checked at any depth. Code that walks a
// whole type, such as String, sees the record as an open one.
type fold struct {
	shape    *model.Shape
	declarer *declarer
	// record has the fields, once they have been asked for. The records among them are folded in turn.
	record *Type
}

// folded gives t with the fields of a shape as a fold.
func (d *declarer) folded(t *Type, shape *model.Shape) *Type {
	if t == Any || !t.May(model.Record) {
		return t
	}
	if d.folds[shape] == nil {
		d.folds[shape] = &fold{shape: shape, declarer: d}
	}
	return t.edit(func(t *Type) { t.fold = d.folds[shape] })
}

// unfolded gives t with its own fields written out.
func (t *Type) unfolded() *Type {
	f := t.fold
	if f == nil {
		return t
	}
	if f.record == nil {
		f.record = new(Type)
		f.declarer.record(f.record, f.shape.Resolved(), 0)
	}
	return t.edit(func(t *Type) {
		t.fields = f.record.fields
		t.rest = f.record.rest
		t.fold = nil
	})
}

// withoutFold gives t with no knowledge of folded fields.
func (t *Type) withoutFold() *Type {
	if t.fold == nil {
		return t
	}
	return t.edit(func(t *Type) { t.fold = nil })
}

// isFolded reports whether the records of t are exactly those that a named shape declares.
func (t *Type) isFolded(named *model.Shape) bool {
	return t.fold != nil && t.fold.shape == named
}
