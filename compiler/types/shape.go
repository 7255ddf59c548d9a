package types

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// A declared type can be recursive, or use a definition in so many places that it is too large to write out. Some of
// its records are then left as a fold, whose fields are worked out only when they are read. A record is folded where a
// recursive type repeats, and below maxDepth. A type of more than maxDeclaredParts is written out only as deep as
// maxShownParts allows. The test at run time always covers the whole type.
const (
	maxDepth         = 24
	maxDeclaredParts = 10_000
	maxShownParts    = 1_000
)

// FromShape gives the type that a shape declares. undeclared is the type of the other fields of a
// closed record.
func FromShape(shape *model.Shape, undeclared *Type) *Type {
	depth := maxDepth
	if !isWithin(shape, depth, maxDeclaredParts) {
		depth = 1
		for isWithin(shape, depth+1, maxShownParts) {
			depth++
		}
	}
	d := &declarer{undeclared: undeclared, made: map[namedAt]*Type{}, folds: map[*model.Shape]*fold{}}
	return d.declare(shape, depth)
}

// isWithin reports whether a shape has at most so many parts, if it is written out down to a depth.
func isWithin(shape *model.Shape, depth, parts int) bool {
	var open []*model.Shape
	var count func(shape *model.Shape, depth int)
	count = func(shape *model.Shape, depth int) {
		if shape == nil || parts < 0 || slices.Contains(open, shape.Ref) {
			return
		}
		if shape.Ref != nil {
			open = append(open, shape.Ref)
			count(shape.Ref, depth)
			open = open[:len(open)-1]
			return
		}
		parts--
		if depth == 0 {
			return
		}
		count(shape.Element, depth-1)
		count(shape.Rest, depth-1)
		for _, leading := range shape.Leading {
			count(leading, depth-1)
		}
		for _, field := range shape.Fields {
			count(field.Shape, depth-1)
		}
		for _, condition := range shape.Conditions {
			count(condition.Then, depth)
		}
	}
	count(shape, depth)
	return parts >= 0
}

// declarer converts a shape, and the shapes inside it, to types.
type declarer struct {
	undeclared *Type
	// open has the named shapes that are being converted, so that a recursive one ends where it repeats.
	open  []*model.Shape
	made  map[namedAt]*Type
	folds map[*model.Shape]*fold
}

// namedAt is a named shape, down to some depth.
type namedAt struct {
	shape *model.Shape
	depth int
}

func (d *declarer) named(shape *model.Shape, depth int) *Type {
	if slices.Contains(d.open, shape) {
		return d.folded(Of(kindsOf(shape.Resolved())), shape)
	}
	t, isMade := d.made[namedAt{shape, depth}]
	if isMade {
		return t
	}
	d.open = append(d.open, shape)
	t = d.declare(shape, depth)
	d.open = d.open[:len(d.open)-1]
	d.made[namedAt{shape, depth}] = t
	return t
}

func (d *declarer) declare(shape *model.Shape, depth int) *Type {
	switch {
	case shape.IsAny():
		return Any
	case shape.Ref != nil && shape.Kinds&model.Null != 0:
		return d.named(shape.Ref, depth).OrNull()
	case shape.Ref != nil:
		return d.named(shape.Ref, depth)
	}
	t := declareScalars(shape)
	if t.May(model.List) {
		t.element = d.element(shape, max(depth-1, 0))
	}
	if depth == 0 {
		return d.folded(t, shape)
	}
	if t.May(model.Record) {
		d.record(t, shape, depth-1)
	}
	return t
}

// declareScalars gives a new type with the kinds of a shape, and what the shape says of scalars.
func declareScalars(shape *model.Shape) *Type {
	t := &Type{Kinds: kindsOf(shape), bounds: slices.Concat(shape.Bounds, facts(shape))}
	values := t
	if len(shape.Enum) > 0 {
		values = Enum(shape.Enum...)
	} else if len(shape.Choices) == 1 && t.May(Scalar) {
		var each []*Type
		for _, choice := range shape.Choices[0] {
			each = append(each, declareScalars(choice.Resolved()).Only(Scalar))
		}
		values = Union(each...).Only(t.Kinds)
	}
	t.Kinds = t.Kinds&^Scalar | values.Kinds
	t.listed = values.listed
	t.values = values.values
	t.domain = values.domain
	if shape.Ordered {
		for _, value := range shape.Enum {
			t.Order = append(t.Order, canonical(value))
		}
	}
	return t
}

func (d *declarer) element(shape *model.Shape, depth int) *Type {
	var elements []*Type
	for _, leading := range shape.Leading {
		elements = append(elements, d.declare(leading, depth))
	}
	isClosed := shape.Element != nil && shape.Element.Kinds == 0
	if !isClosed {
		elements = append(elements, d.declare(shape.Element, depth))
	}
	return Union(elements...)
}

func (d *declarer) record(t *Type, shape *model.Shape, depth int) {
	switch {
	case shape.Rest != nil:
		t.rest = d.declare(shape.Rest, depth).OrNull()
	case shape.Patterns != nil:
		t.rest = Any
	default:
		t.rest = d.undeclared
	}
	d.conditionalFields(t, shape, depth)
	for _, field := range shape.Fields {
		declared := d.declare(field.Shape, depth)
		if field.Optional {
			declared = declared.OrNull()
		}
		t.fields = t.fields.put(field.Name, declared)
	}
}

// conditionalFields adds the fields that the `if`s of a closed record declare. An event that fails the test may still
// have a field of that name, with any value, so their types are only assumed.
func (d *declarer) conditionalFields(t *Type, shape *model.Shape, depth int) {
	if orAny(t.rest).Gone == nil {
		return
	}
	for _, condition := range shape.Conditions {
		for name, field := range d.declare(condition.Then, depth+1).Fields() {
			earlier, found := t.fields.get(name)
			if found {
				field = union(earlier, field)
			}
			t.fields = t.fields.put(name, field.OrNull().Assume())
		}
	}
}

// kindsOf gives the kinds of the values that fit a shape. A whole number fits float too.
func kindsOf(shape *model.Shape) model.Kinds { return shape.Kinds.Widened() }

// IsTime reports whether the type's text is RFC 3339, because a function has made it or it is declared as time.Time.
func (t *Type) IsTime() bool {
	return t.Meaning == Time || slices.Contains(t.bounds, model.Bound{Operand: string(model.FormTime)})
}

// facts encodes the sizes, validators and choices of a shape's scalars, each as a Bound with no Op and a describing text.
// A type keeps them among its bounds. Finding the same text there later proves that its values meet that constraint.
func facts(shape *model.Shape) []model.Bound {
	var all []model.Bound
	if shape.Kinds&model.String != 0 {
		for _, size := range shape.Sizes {
			all = append(all, model.Bound{Operand: "len" + size.Op + size.Operand})
		}
		for _, form := range shape.Forms {
			all = append(all, model.Bound{Operand: string(form)})
		}
	}
	for _, group := range shape.Choices {
		if shape.Kinds&Scalar != 0 {
			all = append(all, choiceFact(group))
		}
	}
	return all
}

// choiceFact writes what a group of choices allows of scalars.
func choiceFact(group []*model.Shape) model.Bound {
	var texts []string
	for _, choice := range group {
		choice = choice.Resolved()
		scalars := &Type{Kinds: kindsOf(choice) & Scalar, bounds: slices.Concat(choice.Bounds, facts(choice))}
		if choice.Enum != nil {
			texts = append(texts, choice.Enum...)
		} else if scalars.Kinds != 0 {
			texts = append(texts, scalars.String())
		}
	}
	return model.Bound{Operand: "(" + strings.Join(texts, " | ") + ")"}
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
	switch {
	case order < 0:
		return strings.HasPrefix(bound.Op, "<")
	case order > 0:
		return strings.HasPrefix(bound.Op, ">")
	}
	return strings.HasSuffix(bound.Op, "=")
}
