package types

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Conflict is a part of a value that can never fit its shape.
type Conflict struct {
	Path model.Path
	Got  *Type
	Want *model.Shape
	// Instead names other fields that would do in place of a missing one.
	Instead []string
}

// Prove compares t with a shape. It gives the part of the shape that must be tested at run time, which
// is nil if there is none, and the parts that no value of t can fit.
func (t *Type) Prove(shape *model.Shape) (*model.Shape, []Conflict) {
	var p prover
	left := p.value(nil, t, shape, false)
	return left, p.conflicts
}

// proves reports whether every value of t fits a shape.
func (t *Type) proves(shape *model.Shape) bool {
	left, _ := t.Prove(shape)
	return left == nil
}

type prover struct{ conflicts []Conflict }

// value compares the type of one value with its declared shape. It gives the part of the shape that is left to test
// at run time, or nil, and records the conflicts. optional says that the value may be null or absent.
func (p *prover) value(path model.Path, t *Type, declared *model.Shape, optional bool) *model.Shape {
	if declared.IsAny() {
		return nil
	}
	// Walking down any type reaches Any in the end, so this also ends the walk of a recursive shape.
	if t == Unknown || t == Any {
		return declared
	}
	if t.isFolded(declared.Ref) && !t.Assumed && t.Kinds&^model.Null == model.Record && (optional || !t.May(model.Null)) {
		return nil
	}
	t = t.withoutFold()
	shape := declared.Resolved()
	kinds := kindsOf(shape)
	if optional {
		kinds |= model.Null
	}
	someFit, allFit := t.scalarsFit(shape)
	if t.conflicts(kinds, someFit) {
		p.conflicts = append(p.conflicts, Conflict{Path: slices.Clone(path), Got: t, Want: shape})
		return declared
	}
	before := len(p.conflicts)
	left := &model.Shape{Pos: shape.Pos, Kinds: shape.Kinds}
	if kinds&model.List != 0 && t.May(model.List) {
		p.list(path, t, shape, left)
	}
	if kinds&model.Record != 0 && t.May(model.Record) {
		p.record(path, t.Only(model.Record), shape, left)
	}
	if someFit || t.Kinds&kinds&^model.Null == model.List|model.Record {
		// The value may yet fit as another kind.
		p.conflicts = p.conflicts[:before]
	}
	if t.Assumed {
		return declared
	}
	if !allFit {
		left.Enum = shape.Enum
		left.Ordered = shape.Ordered
		left.Bounds = shape.Bounds
	}
	// A type does not know the size of a list or a record.
	if !allFit || t.May(kinds&(model.List|model.Record)) {
		left.Sizes, left.Forms = shape.Sizes, shape.Forms
	}
	for _, group := range shape.Choices {
		if !allFit || !t.provesOne(model.List, group) || !t.provesOne(model.Record, group) {
			left.Choices = append(left.Choices, group)
		}
	}
	if t.Kinds&^kinds == 0 && allFit && left.OnlyKinds() {
		return nil
	}
	return left
}

// provesOne reports whether one of the choices takes all of t's values of a kind.
func (t *Type) provesOne(kind model.Kinds, choices []*model.Shape) bool {
	return !t.May(kind) || slices.ContainsFunc(choices, t.Only(kind).proves)
}

// conflicts reports whether no value of t fits. A null that t allows beside other kinds does not count as fitting.
func (t *Type) conflicts(kinds model.Kinds, someScalarFits bool) bool {
	if t.Kinds == model.Null {
		return kinds&model.Null == 0 && !t.Assumed
	}
	return t.Kinds != 0 && !someScalarFits && !t.May(kinds&(model.List|model.Record))
}

// list puts what is unproved of a list's elements into left.
func (p *prover) list(path model.Path, t *Type, shape, left *model.Shape) {
	if shape.Leading != nil || shape.Element != nil && shape.Element.Kinds == 0 {
		// A type does not know which element is where.
		left.Leading, left.Element = shape.Leading, shape.Element
		return
	}
	left.Element = p.value(append(path, model.Segment{Kind: model.Every}), t.Element(), shape.Element, false)
}

// record puts what is unproved of a record's fields into left.
func (p *prover) record(path model.Path, t *Type, shape, left *model.Shape) {
	var proved []string
	for _, field := range shape.Fields {
		unproved := p.field(append(path, model.Segment{Key: field.Name}), t.Field(field.Name), field)
		if unproved == nil {
			proved = append(proved, field.Name)
		} else {
			left.Fields = append(left.Fields, model.ShapeField{Name: field.Name, Optional: field.Optional, Shape: unproved})
		}
	}
	if !t.undeclaredFit(shape, model.ShapePattern{Shape: shape.Rest}) {
		left.Rest = shape.Rest
	}
	for _, pattern := range shape.Patterns {
		if !t.undeclaredFit(shape, pattern) {
			left.Patterns = append(left.Patterns, pattern)
		}
	}
	if left.Rest != nil || left.Patterns != nil {
		left.Proved = proved
	}
	for _, condition := range shape.Conditions {
		if t.proves(condition.If) {
			condition.Then = p.value(path, t, condition.Then, false)
		} else if t.neverFits(condition.If) || t.proves(condition.Then) {
			continue
		}
		if condition.Then != nil {
			left.Conditions = append(left.Conditions, condition)
		}
	}
}

func (p *prover) field(path model.Path, got *Type, field model.ShapeField) *model.Shape {
	if !field.Optional && got.Gone != nil && !got.Assumed {
		p.conflicts = append(p.conflicts, Conflict{Path: slices.Clone(path), Got: got, Want: field.Shape, Instead: field.Instead})
		return field.Shape
	}
	left := p.value(path, got, field.Shape, field.Optional)
	// A type cannot tell null from absent.
	if left == nil && !field.Optional && got.MayBeNull() {
		return &model.Shape{Pos: field.Shape.Pos, Kinds: field.Shape.Kinds}
	}
	return left
}

// neverFits reports whether no record of type t fits a shape, as far as its scalar fields show. A Conflict
// is not enough for that, since it trusts assumed types and overlooks null.
func (t *Type) neverFits(shape *model.Shape) bool {
	for _, condition := range shape.Conditions {
		if condition.Then.Kinds == 0 && t.proves(condition.If) {
			return true
		}
	}
	for _, group := range shape.Choices {
		if !slices.ContainsFunc(group, func(choice *model.Shape) bool { return !t.neverFits(choice) }) {
			return true
		}
	}
	return slices.ContainsFunc(shape.Fields, func(field model.ShapeField) bool {
		got, want := t.Field(field.Name), field.Shape.Resolved()
		nullFits := field.Optional || want.Kinds&model.Null != 0
		someFit, _ := got.scalarsFit(want)
		return !got.Assumed && !someFit && !got.May(want.Kinds&(model.List|model.Record)) && (!nullFits || !got.MayBeNull())
	})
}

// undeclaredFit reports whether the fields that the shape does not name all fit a pattern. A nil Key matches every name.
func (t *Type) undeclaredFit(shape *model.Shape, pattern model.ShapePattern) bool {
	if pattern.Shape.IsAny() {
		return true
	}
	fits := func(field *Type) bool { return field.Gone != nil && !field.Assumed || field.proves(pattern.Shape) }
	for name, field := range t.fields.all() {
		matches := true
		if pattern.Key != nil {
			matches, _ = Constant(Quote(name)).scalarsFit(pattern.Key)
		}
		if matches && !slices.ContainsFunc(shape.Fields, func(f model.ShapeField) bool { return f.Name == name }) && !fits(field) {
			return false
		}
	}
	return fits(orAny(t.rest))
}

// scalarsFit reports whether some of the scalars of t may fit the shape, and whether all of them must.
func (t *Type) scalarsFit(shape *model.Shape) (some, all bool) {
	shape = shape.Resolved()
	want := declareScalars(&model.Shape{Kinds: shape.Kinds & Scalar, Enum: shape.Enum})
	if shape.Enum == nil && len(shape.Bounds)+len(facts(shape)) == 0 {
		return t.May(want.Kinds), t.Kinds&Scalar&^want.Kinds == 0
	}
	all = true
	for _, kind := range []model.Kinds{model.Int, model.Float, model.String} {
		if t.May(kind &^ t.listed) {
			some = some || want.May(kind)
			all = all && want.May(kind&^want.listed) && t.Only(kind).keepsTo(shape)
		}
	}
	for value := range t.Values() {
		may, must := constantFits(value, shape)
		isAllowed := want.Allows(value)
		some = some || isAllowed && may
		all = all && isAllowed && must
	}
	return some, all
}

// keepsTo reports whether the bounds of t, which has one scalar kind, prove the shape's further constraints.
func (t *Type) keepsTo(shape *model.Shape) bool {
	for _, bound := range slices.Concat(shape.Bounds, facts(&model.Shape{Kinds: shape.Kinds, Sizes: shape.Sizes, Forms: shape.Forms})) {
		if !slices.ContainsFunc(t.bounds, func(known model.Bound) bool { return implies(known, bound) }) {
			return false
		}
	}
	for _, group := range shape.Choices {
		if !slices.Contains(t.bounds, choiceFact(group)) && !slices.ContainsFunc(group, t.proves) {
			return false
		}
	}
	return true
}

// implies reports whether a value that keeps to the known bound keeps to the wanted one.
func implies(known, wanted model.Bound) bool {
	if known == wanted {
		return true
	}
	_, knownIsNumber := parseNumber(known.Operand)
	_, wantedIsNumber := parseNumber(wanted.Operand)
	sameWay := knownIsNumber && wantedIsNumber && known.Op[0] == wanted.Op[0] && known.Op != "!="
	return sameWay && Within(known.Operand, wanted)
}

// constantFits reports whether a scalar may, and whether it must, keep to the constraints of a shape
// other than its kinds and its enum. Forms are left to the run time.
func constantFits(value string, shape *model.Shape) (may, must bool) {
	text, _ := Unquote(value)
	size := strconv.Itoa(utf8.RuneCountInString(text))
	may = !slices.ContainsFunc(shape.Bounds, func(b model.Bound) bool { return !Within(value, b) }) &&
		!slices.ContainsFunc(shape.Sizes, func(b model.Bound) bool { return !Within(size, b) })
	must = may && shape.Forms == nil
	for _, group := range shape.Choices {
		var mayOne, mustOne bool
		for _, choice := range group {
			some, all := Constant(value).scalarsFit(choice)
			mayOne = mayOne || some
			mustOne = mustOne || all
		}
		may = may && mayOne
		must = must && mustOne
	}
	return may, must
}
