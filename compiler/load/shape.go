package load

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// maxShapeDepth ends a type that contains itself in a way that no reference shows.
const maxShapeDepth = 24

// shaper reads one #event.
type shaper struct {
	*loader
	// open has the definitions that are being read, so that a recursive one ends.
	open  []string
	depth int
}

// eventShape gives a topic's #event, or nil after a mistake.
func (l *loader) eventShape(event cue.Value, topic *node) *model.Shape {
	at := l.locate(event, topic, "#event")
	if err := event.Validate(); err != nil {
		l.faults++
		l.reportCUE(err, diag.Schema, at.pos)
		return nil
	}
	before := l.faults
	shape := (&shaper{loader: l}).shape(event, at)
	switch {
	case shape.Kinds == model.Any:
		shape.Kinds, shape.Rest = model.Record, anyShape()
	case shape.Kinds != model.Record:
		l.refuse(at.pos, "%s must be a struct, since every event is one", at.path()).Help = "write #event: {field: string, ...}"
	}
	if l.faults > before {
		return nil
	}
	return shape
}

func anyShape() *model.Shape { return &model.Shape{Kinds: model.Any} }

func (s *shaper) shape(v cue.Value, at *node) *model.Shape {
	_, reference := v.ReferencePath()
	name := reference.String()
	if s.depth > maxShapeDepth || name != "" && slices.Contains(s.open, name) {
		return anyShape()
	}
	s.open, s.depth = append(s.open, name), s.depth+1
	defer func() { s.open, s.depth = s.open[:len(s.open)-1], s.depth-1 }()

	var shape *model.Shape
	if op, choices := v.Eval().Expr(); op == cue.OrOp {
		for _, choice := range choices {
			shape = either(shape, s.shape(choice, at))
		}
	} else {
		shape = s.single(v, at)
	}
	shape.Pos = at.pos
	if written, ordered := writtenOrder(v, 0); ordered {
		if shape.Ordered = len(shape.Enum) > 0; !shape.Ordered {
			s.refuse(at.pos, "@ordered() needs a choice of values").Help = `write "low" | "medium" | "high" @ordered()`
		}
		slices.SortStableFunc(shape.Enum, func(a, b string) int { return slices.Index(written, a) - slices.Index(written, b) })
	}
	return shape
}

// writtenOrder gives the values of v as the user listed them, which evaluation does not keep, and
// whether @ordered() is on the way there.
func writtenOrder(v cue.Value, depth int) (values []string, ordered bool) {
	attribute := v.Attribute("ordered")
	ordered = attribute.Err() == nil
	op, parts := v.Expr()
	if root, path := v.ReferencePath(); root.Exists() {
		op, parts = cue.AndOp, []cue.Value{root.LookupPath(path)}
	}
	if v.IncompleteKind()&(cue.StructKind|cue.ListKind) != 0 || depth > maxShapeDepth {
		return nil, ordered
	}
	if op != cue.OrOp && op != cue.AndOp {
		if text, err := v.MarshalJSON(); err == nil {
			values = append(values, string(text))
		}
		return values, ordered
	}
	for _, part := range parts {
		inner, innerOrdered := writtenOrder(part, depth+1)
		if innerOrdered && !ordered && op == cue.AndOp {
			values = nil
		}
		values, ordered = append(values, inner...), ordered || innerOrdered
	}
	return values, ordered
}

func (s *shaper) single(v cue.Value, at *node) *model.Shape {
	shape, kind := new(model.Shape), v.IncompleteKind()
	for cueKind, kinds := range kindsOfCUE {
		if kind&cueKind != 0 {
			shape.Kinds |= kinds
		}
	}
	switch {
	case kind == cue.BottomKind: // a cycle in an optional field
		return anyShape()
	case shape.Kinds == 0:
		s.refuse(at.pos, "%s is bytes, which JSON does not have", at.path()).Help = "write string"
	case kind == cue.StructKind:
		s.record(shape, v, at)
	case kind == cue.ListKind:
		s.list(shape, v, at)
	case v.IsConcrete() && kind != cue.NullKind:
		text, _ := v.MarshalJSON() // a concrete scalar always encodes
		shape.Enum = []string{string(text)}
	default:
		if shape.Kinds&model.Record != 0 {
			shape.Rest = anyShape()
		}
		s.bounds(shape, v.Eval(), at)
	}
	return shape
}

var boundOps = []cue.Op{cue.LessThanOp, cue.LessThanEqualOp, cue.GreaterThanOp, cue.GreaterThanEqualOp, cue.NotEqualOp, cue.RegexMatchOp, cue.NotRegexMatchOp}

func (s *shaper) bounds(shape *model.Shape, v cue.Value, at *node) {
	switch op, parts := v.Expr(); {
	case op == cue.AndOp:
		for _, part := range parts {
			s.bounds(shape, part, at)
		}
	case slices.Contains(boundOps, op) && len(parts) == 1:
		if operand, err := parts[0].MarshalJSON(); err == nil && string(operand) != "null" {
			shape.Bounds = append(shape.Bounds, model.Bound{Op: op.String(), Operand: string(operand)})
		}
	case op == cue.CallOp:
		doubt := s.diags.Errorf(diag.Schema, at.pos, "events are not checked against %s, only against its kind", brief(v))
		doubt.Severity, doubt.Help = diag.Warning, "to enforce it, use a bound such as >=1 or =~\"pattern\", or a where step"
	}
}

func (s *shaper) record(shape *model.Shape, v cue.Value, at *node) {
	at.kinds = model.Record
	fields, err := v.Fields(cue.Optional(true), cue.Hidden(true), cue.Patterns(true))
	open := err != nil || v.Allows(cue.AnyString)
	for err == nil && fields.Next() {
		switch selector := fields.Selector(); {
		case selector.ConstraintType() == cue.PatternConstraint:
			open = true
		case selector.LabelType() == cue.HiddenLabel:
			s.refuseHidden([]*node{s.locate(fields.Value(), at, selector.String())})
		case selector.LabelType() == cue.StringLabel:
			field := model.ShapeField{Name: selector.Unquoted(), Optional: selector.ConstraintType() == cue.OptionalConstraint}
			field.Shape = s.shape(fields.Value(), s.locate(fields.Value(), at, field.Name))
			shape.Fields = append(shape.Fields, field)
		}
	}
	if rest := v.LookupPath(cue.MakePath(cue.AnyString)); open && rest.Exists() {
		shape.Rest = s.shape(rest, at)
	} else if open {
		shape.Rest = anyShape()
	}
}

func (s *shaper) list(shape *model.Shape, v cue.Value, at *node) {
	if rest := v.LookupPath(cue.MakePath(cue.AnyIndex)); rest.Exists() {
		shape.Element = s.shape(rest, at)
	}
	for elements, err := v.List(); err == nil && elements.Next(); {
		shape.Element = either(shape.Element, s.shape(elements.Value(), at))
	}
}

// either gives a shape that takes what a or b does. Where one shape cannot say that exactly, it takes more.
func either(a, b *model.Shape) *model.Shape {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	const scalar = model.Bool | model.Number | model.String
	both := &model.Shape{Pos: a.Pos, Kinds: a.Kinds | b.Kinds}
	only := func(kinds model.Kinds) *model.Shape {
		if b.Kinds&kinds == 0 {
			return a
		} else if a.Kinds&kinds == 0 {
			return b
		}
		return nil
	}
	if one := only(scalar); one != nil {
		both.Enum, both.Ordered, both.Bounds = one.Enum, one.Ordered, one.Bounds
	} else if a.Enum != nil && b.Enum != nil {
		both.Enum = slices.Concat(a.Enum, slices.DeleteFunc(slices.Clone(b.Enum), func(value string) bool { return slices.Contains(a.Enum, value) }))
	}
	if one := only(model.List); one != nil {
		both.Element = one.Element
	} else if a.Element != nil && b.Element != nil {
		both.Element = either(a.Element, b.Element)
	}
	if one := only(model.Record); one != nil {
		both.Fields, both.Rest = one.Fields, one.Rest
	} else {
		both.Fields, both.Rest = eitherFields(a, b), either(a.Rest, b.Rest)
	}
	return both
}

func eitherFields(a, b *model.Shape) (fields []model.ShapeField) {
	find := func(fields []model.ShapeField, name string) int {
		return slices.IndexFunc(fields, func(field model.ShapeField) bool { return field.Name == name })
	}
	in := func(shape *model.Shape, name string) model.ShapeField {
		if i := find(shape.Fields, name); i >= 0 {
			return shape.Fields[i]
		}
		return model.ShapeField{Optional: true, Shape: shape.Rest}
	}
	for _, field := range slices.Concat(a.Fields, b.Fields) {
		if x, y := in(a, field.Name), in(b, field.Name); find(fields, field.Name) < 0 {
			fields = append(fields, model.ShapeField{Name: field.Name, Optional: x.Optional || y.Optional, Shape: either(x.Shape, y.Shape)})
		}
	}
	return fields
}
