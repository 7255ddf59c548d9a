package types

import (
	"cmp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Union gives the type of a value that has one of these types.
func Union(members ...*Type) *Type {
	switch len(members) {
	case 0:
		return Never
	case 1:
		return members[0]
	}
	// Halving keeps a wide fan-in from visiting every field once per publisher.
	half := len(members) / 2
	return union(Union(members[:half]...), Union(members[half:]...))
}

func union(a, b *Type) *Type {
	switch {
	case a == Unknown || b == Unknown:
		return Unknown
	case a == b || b == Never:
		return a
	case a == Never:
		return b
	case a == Any || b == Any:
		return Any
	}
	both := Type{Kinds: a.Kinds | b.Kinds, Assumed: a.Assumed || b.Assumed}
	if a.Gone != nil && b.Gone != nil {
		both.Gone = a.Gone
		if b.Gone.Removed && !a.Gone.Removed {
			both.Gone = b.Gone
		}
	}
	both.joinScalars(a, b)
	both.joinLists(a, b)
	both.joinRecords(a, b)
	switch {
	case both.same(a):
		return a
	case both.same(b):
		return b
	}
	return new(both)
}

// same reports whether two types are equal, comparing their parts by identity. It lets a result share an operand.
func (t *Type) same(other *Type) bool {
	return t.Kinds == other.Kinds && t.Gone == other.Gone && t.Assumed == other.Assumed &&
		t.LostOrder == other.LostOrder && t.Meaning == other.Meaning &&
		t.LowerKeys == other.LowerKeys && t.MovedTag == other.MovedTag && t.listed == other.listed && t.values == other.values &&
		t.OCSF == other.OCSF && t.Spoiled == other.Spoiled && (t.Alerts == nil) == (other.Alerts == nil) &&
		t.domain == other.domain && t.element == other.element && t.fields == other.fields &&
		t.rest == other.rest && t.fold == other.fold && slices.Equal(t.Order, other.Order) && slices.Equal(t.bounds, other.bounds)
}

func (t *Type) joinScalars(a, b *Type) {
	// A kind stays listed unless one side has it without listing its values.
	t.listed = t.Kinds & Scalar &^ (a.Kinds &^ a.listed) &^ (b.Kinds &^ b.listed)
	if t.listed != 0 {
		t.values = merge(a.values, b.values, nil)
		switch {
		case a.domain == a.values && b.domain == b.values:
			t.domain = t.values
		case a.domain != nil || b.domain != nil:
			t.domain = merge(cmp.Or(a.domain, a.values), cmp.Or(b.domain, b.values), nil)
		}
	}
	switch {
	case b.follows(a.Order):
		t.Order = a.Order
	case a.follows(b.Order):
		t.Order = b.Order
	default:
		t.LostOrder = a.Order != nil || b.Order != nil || a.LostOrder || b.LostOrder
	}
	switch {
	case !a.May(Scalar):
		t.Meaning = b.Meaning
	case !b.May(Scalar) || a.Meaning == b.Meaning:
		t.Meaning = a.Meaning
	}
	switch {
	case !a.May(Scalar):
		t.bounds = b.bounds
	case !b.May(Scalar) || slices.Equal(a.bounds, b.bounds):
		t.bounds = a.bounds
	}
}

// follows reports whether every value of t has its place in order.
func (t *Type) follows(order []string) bool {
	if order == nil || t.Order != nil {
		return order != nil && slices.Equal(order, t.Order)
	}
	for value := range t.Values() {
		if !slices.Contains(order, value) {
			return false
		}
	}
	return t.IsListed()
}

func (t *Type) joinLists(a, b *Type) {
	switch {
	case !a.May(model.List):
		t.element = b.element
	case !b.May(model.List):
		t.element = a.element
	case a.element != nil && b.element != nil:
		t.element = union(a.element, b.element)
	}
}

func (t *Type) joinRecords(a, b *Type) {
	t.OCSF = cmp.Or(a.OCSF, b.OCSF)
	t.Spoiled = cmp.Or(a.Spoiled, b.Spoiled)
	t.Alerts = cmp.Or(a.Alerts, b.Alerts)
	if a.OCSF != nil && b.OCSF != nil {
		t.OCSF = union(a.OCSF, b.OCSF)
	}
	switch {
	case !a.May(model.Record):
		t.copyRecord(b)
	case !b.May(model.Record):
		t.copyRecord(a)
	case a.fold != nil && b.fold != nil:
		// Two folds are not opened, since both may go on for ever.
		if a.fold.shape == b.fold.shape {
			t.fold = a.fold
		}
	default:
		a, b = a.unfolded(), b.unfolded()
		t.fields = merge(a.fields, b.fields, func(x, y *Type) *Type {
			return union(cmp.Or(x, a.rest, Any), cmp.Or(y, b.rest, Any))
		})
		if a.rest != nil && b.rest != nil {
			t.rest = union(a.rest, b.rest)
		}
		t.LowerKeys = a.LowerKeys && b.LowerKeys
		t.MovedTag = a.MovedTag && b.MovedTag
	}
}

// copyRecord gives t all that another type says about records.
func (t *Type) copyRecord(from *Type) {
	t.fields = from.fields
	t.rest = from.rest
	t.fold = from.fold
	t.LowerKeys = from.LowerKeys
	t.MovedTag = from.MovedTag
}

// AnyMember gives the type of reading a computed key or index.
func (t *Type) AnyMember() *Type {
	members := []*Type{Of(model.Null), t.Element()}
	if t.May(model.Record) {
		members = append(members, t.inside(model.Record, orAny(t.rest)))
		for name := range t.fields.all() {
			members = append(members, t.Field(name))
		}
	}
	return Union(members...)
}
