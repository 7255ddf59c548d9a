package types

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// FromShape gives the type that a shape declares. undeclared is the type of the other fields of a
// closed record.
func FromShape(shape *model.Shape, undeclared *Type) *Type {
	if isAny(shape) {
		return Any
	}
	t := &Type{Kinds: kindsOf(shape), bounds: shape.Bounds}
	if len(shape.Enum) > 0 {
		enum := Enum(shape.Enum...)
		t.Kinds = t.Kinds&^Scalar | enum.Kinds
		t.listed, t.values, t.domain = enum.listed, enum.values, enum.domain
	}
	if shape.Ordered {
		for _, value := range shape.Enum {
			t.Order = append(t.Order, canonical(value))
		}
	}
	if t.May(model.List) {
		t.element = FromShape(shape.Element, undeclared)
	}
	if t.May(model.Record) {
		t.rest = undeclared
		if shape.Rest != nil {
			t.rest = FromShape(shape.Rest, undeclared).OrNull()
		}
	}
	for _, field := range shape.Fields {
		declared := FromShape(field.Shape, undeclared)
		if field.Optional {
			declared = declared.OrNull()
		}
		t.fields = t.fields.put(field.Name, declared)
	}
	return t
}

func isAny(shape *model.Shape) bool {
	return shape == nil || shape.Kinds == model.Any && len(shape.Fields)+len(shape.Enum)+len(shape.Bounds) == 0 &&
		isAny(shape.Element) && isAny(shape.Rest)
}

// kindsOf counts whole numbers as floats, since 2.0 is of kind Int.
func kindsOf(shape *model.Shape) model.Kinds {
	if shape.Kinds&model.Float != 0 {
		return shape.Kinds | model.Int
	}
	return shape.Kinds
}

// Conflict is a part of a value that can never fit its shape.
type Conflict struct {
	Path model.Path
	Got  *Type
	Want *model.Shape
}

// Prove compares t with a shape. It gives the part of the shape that must be tested at run time, which
// is nil if there is none, and the parts that no value of t can fit.
func (t *Type) Prove(shape *model.Shape) (*model.Shape, []Conflict) {
	var p prover
	return p.value(nil, t, shape, false), p.conflicts
}

type prover struct{ conflicts []Conflict }

func (p *prover) value(path model.Path, t *Type, shape *model.Shape, optional bool) *model.Shape {
	if isAny(shape) {
		return nil
	}
	if t == Unknown {
		return shape
	}
	kinds := kindsOf(shape)
	if optional {
		kinds |= model.Null
	}
	someFit, allFit := t.scalarsFit(shape)
	if t.conflicts(kinds, someFit) {
		p.conflicts = append(p.conflicts, Conflict{Path: slices.Clone(path), Got: t, Want: shape})
		return shape
	}
	rest := *shape
	rest.Element, rest.Fields, rest.Rest = nil, nil, nil
	before := len(p.conflicts)
	if kinds&model.List != 0 && t.May(model.List) {
		rest.Element = p.value(append(path, model.Segment{Kind: model.Every}), t.Element(), shape.Element, false)
	}
	if kinds&model.Record != 0 && t.May(model.Record) {
		rest.Fields, rest.Rest = p.fields(path, t.Only(model.Record), shape)
	}
	if someFit || t.Kinds&kinds&^model.Null == model.List|model.Record {
		// The value may yet fit as another kind.
		p.conflicts = p.conflicts[:before]
	}
	switch {
	case t.Assumed:
		return shape
	case t.Kinds&^kinds == 0 && allFit && rest.Element == nil && rest.Fields == nil && rest.Rest == nil:
		return nil
	}
	return &rest
}

// conflicts reports whether no value of t fits, leaving aside a null that is only a possibility.
func (t *Type) conflicts(kinds model.Kinds, someScalarFits bool) bool {
	if t.Kinds == model.Null {
		return kinds&model.Null == 0 && !t.Assumed
	}
	return t.Kinds != 0 && !someScalarFits && !t.May(kinds&(model.List|model.Record))
}

func (p *prover) fields(path model.Path, t *Type, shape *model.Shape) ([]model.ShapeField, *model.Shape) {
	testRest := !restIsProved(t, shape)
	var unproved []model.ShapeField
	for _, field := range shape.Fields {
		got := t.Field(field.Name)
		left := p.value(append(path, model.Segment{Key: field.Name}), got, field.Shape, field.Optional)
		// A type cannot tell null from absent, and a test of the rest must know every declared name.
		if left == nil && (testRest || !field.Optional && got.MayBeNull()) {
			left = field.Shape
		}
		if left != nil {
			unproved = append(unproved, model.ShapeField{Name: field.Name, Optional: field.Optional, Shape: left})
		}
	}
	if testRest {
		return unproved, shape.Rest
	}
	return unproved, nil
}

// restIsProved reports whether the fields that the shape does not name all fit its Rest.
func restIsProved(t *Type, shape *model.Shape) bool {
	if isAny(shape.Rest) {
		return true
	}
	fits := func(field *Type) bool {
		left, _ := field.Prove(shape.Rest)
		return left == nil || field.Gone != nil && !field.Assumed
	}
	for name, field := range t.fields.all() {
		if !slices.ContainsFunc(shape.Fields, func(f model.ShapeField) bool { return f.Name == name }) && !fits(field) {
			return false
		}
	}
	return fits(orAny(t.rest))
}

// scalarsFit reports whether some, and whether all, of the scalars of t fit the shape.
func (t *Type) scalarsFit(shape *model.Shape) (some, all bool) {
	want := FromShape(&model.Shape{Kinds: shape.Kinds & Scalar, Enum: shape.Enum}, nil)
	all = true
	if open := t.Kinds & Scalar &^ (t.listed | model.Bool); open != 0 {
		some = want.May(open)
		all = open&^want.Kinds == 0 && open&want.listed == 0 &&
			!slices.ContainsFunc(shape.Bounds, func(b model.Bound) bool { return !slices.Contains(t.bounds, b) })
	}
	if want.listed == 0 && len(shape.Bounds) == 0 {
		return t.May(want.Kinds), t.Kinds&Scalar&^want.Kinds == 0
	}
	for value := range t.Values() {
		fits := want.Allows(value) &&
			!slices.ContainsFunc(shape.Bounds, func(b model.Bound) bool { return !Within(value, b) })
		some, all = some || fits, all && fits
	}
	return some, all
}

// Within reports whether a constant keeps to a bound. A bound on another kind does not apply.
func Within(value string, bound model.Bound) bool {
	if bound.Op == "!=" {
		return value != canonical(bound.Operand)
	}
	text, isText := Unquote(value)
	operand, operandIsText := Unquote(bound.Operand)
	number, isNumber := parseNumber(value)
	limit, limitIsNumber := parseNumber(bound.Operand)
	var order int
	switch {
	case isText && (bound.Op == "=~" || bound.Op == "!~"):
		matched, err := regexp.MatchString(operand, text)
		return err != nil || matched == (bound.Op == "=~")
	case isText && operandIsText:
		order = strings.Compare(text, operand)
	case isNumber && limitIsNumber:
		order = number.Cmp(limit)
	default:
		return true
	}
	return order < 0 && bound.Op[0] == '<' || order > 0 && bound.Op[0] == '>' || order == 0 && len(bound.Op) == 2
}
