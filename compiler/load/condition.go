package load

import (
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/token"

	"github.com/pipec-dev/pipec/compiler/model"
)

// An `if` in an #event tests a value that only an event has, so CUE cannot evaluate it. The loader therefore "lifts" it:
// in the syntax tree, it replaces `if port < 1024 {body}` by a hidden field with the list [{body}, 1024], which CUE can
// evaluate, and it keeps the test itself on the side. The types are read from a second evaluation of that tree. The
// rest of the spec comes from the first, which still has the `if`.

const liftedPrefix = "_#pipecIf"

// test is the condition of an `if`: a comparison, or &&, || or ! on other tests.
type test struct {
	op       token.Token
	operands []*test
	// path leads to the field that is compared. constant is the index of the other side in the lifted
	// list, or 0 for a comparison with _|_.
	path     []string
	constant int
}

// typeShaper lifts the conditions in the topics' types, and gives the shaper that reads those.
func (l *loader) typeShaper(instance *build.Instance, root cue.Value, topics *node) *shaper {
	for l.dependences.hasTests() {
		// A trial reading finds out which comprehensions are in types. Its messages are thrown away.
		trial := newShaper(&loader{syntax: l.syntax, dependences: l.dependences}, root)
		for _, topic := range topics.all() {
			event := trial.event(topic.key)
			if event.Exists() {
				trial.shape(event, l.locate(event, topic, "#event"))
			}
		}
		if !l.dependences.liftWanted() {
			break
		}
		root = cuecontext.New().BuildInstance(instance)
	}
	return newShaper(l, root)
}

func (d *dependences) hasTests() bool {
	return slices.ContainsFunc(slices.Concat(d.byMark...), func(each dependence) bool { return each.test != nil && !d.lifted[each.test] })
}

// liftWanted reports whether it could lift any of the wanted comprehensions.
func (d *dependences) liftWanted() bool {
	before := len(d.lifted)
	for _, each := range d.wanted {
		if !d.lifted[each.test] {
			d.lift(each.test, each.holder)
		}
	}
	d.wanted = nil
	return len(d.lifted) > before
}

// lift replaces a comprehension in the struct that holds it, if all its clauses are tests that events can be checked against.
func (d *dependences) lift(comprehension *ast.Comprehension, holder *ast.StructLit) {
	lifter := lifter{fields: map[*ast.Ident]string{}, list: []ast.Expr{comprehension.Value}}
	for _, each := range slices.Concat(d.byMark...) {
		if each.test == comprehension {
			lifter.fields[each.reference] = each.field
		}
	}
	var tests []*test
	for _, clause := range comprehension.Clauses {
		condition, isIf := clause.(*ast.IfClause)
		if !isIf {
			return
		}
		tests = append(tests, lifter.test(condition.Condition))
	}
	if lifter.hasFailed || comprehension.Fallback != nil {
		return
	}
	label := liftedPrefix + strconv.Itoa(len(d.lifted))
	holder.Elts[slices.Index(holder.Elts, ast.Decl(comprehension))] = hiddenOptional(label, ast.NewList(lifter.list...))
	d.lifted[comprehension] = true
	d.tests[label] = tests
}

// lifter reads the tests of one comprehension.
type lifter struct {
	// fields has the references to fields of the struct, with their names.
	fields    map[*ast.Ident]string
	list      []ast.Expr
	hasFailed bool
}

// mirrored has each comparison as it reads with its sides swapped. A match cannot be swapped.
var mirrored = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
	token.MAT: token.ILLEGAL, token.NMAT: token.ILLEGAL,
}

func (l *lifter) test(expr ast.Expr) *test {
	switch expr := expr.(type) {
	case *ast.ParenExpr:
		return l.test(expr.X)
	case *ast.UnaryExpr:
		if expr.Op == token.NOT {
			return &test{op: token.NOT, operands: []*test{l.test(expr.X)}}
		}
	case *ast.BinaryExpr:
		if expr.Op == token.LAND || expr.Op == token.LOR {
			return &test{op: expr.Op, operands: []*test{l.test(expr.X), l.test(expr.Y)}}
		}
		if l.path(expr.X) == nil {
			return l.comparison(expr.Y, mirrored[expr.Op], expr.X)
		}
		return l.comparison(expr.X, expr.Op, expr.Y)
	}
	return l.comparison(expr, token.EQL, ast.NewBool(true))
}

func (l *lifter) comparison(field ast.Expr, op token.Token, constant ast.Expr) *test {
	compared := &test{op: op, path: l.path(field)}
	_, isComparison := mirrored[op]
	l.hasFailed = l.hasFailed || !isComparison || compared.path == nil
	ast.Walk(constant, func(node ast.Node) bool {
		reference, _ := node.(*ast.Ident)
		l.hasFailed = l.hasFailed || l.fields[reference] != ""
		return true
	}, nil)
	_, isBottom := constant.(*ast.BottomLit)
	if !isBottom {
		compared.constant = len(l.list)
		l.list = append(l.list, constant)
	}
	return compared
}

// path gives the keys of a reference such as src.port, or nil if expr is none.
func (l *lifter) path(expr ast.Expr) []string {
	switch expr := expr.(type) {
	case *ast.Ident:
		if l.fields[expr] != "" {
			return []string{l.fields[expr]}
		}
	case *ast.SelectorExpr:
		name, isIdent, _ := ast.LabelName(expr.Sel)
		parent := l.path(expr.X)
		if parent != nil && (!isIdent || isRegular(name)) {
			return append(parent, name)
		}
	}
	return nil
}

// conditions gives the condition that a hidden definition of a struct stands for, if that is a lifted `if`.
func (s *shaper) conditions(label string, lifted cue.Value, at *node) []model.ShapeCondition {
	tests := s.dependences.tests[strings.TrimSuffix(label, "?")]
	if tests == nil {
		return nil
	}
	if lifted.IncompleteKind() != cue.ListKind {
		s.refuseUnfinished(lifted, at)
		return nil
	}
	// The body adds fields to the same record, so it is read at that record's level.
	s.level--
	then := s.shape(lifted.LookupPath(cue.MakePath(cue.Index(0))), at)
	s.level++
	return []model.ShapeCondition{{If: s.passing(&test{op: token.LAND, operands: tests}, lifted, at), Then: then}}
}

// passing gives the shape of the records that pass a test. As in an expression, an absent field is null.
func (s *shaper) passing(t *test, lifted cue.Value, at *node) *model.Shape {
	var operands []*model.Shape
	for _, operand := range t.operands {
		operands = append(operands, s.passing(operand, lifted, at))
	}
	shape := &model.Shape{Pos: at.pos, Kinds: model.Record}
	switch {
	case t.op == token.NOT:
		return failing(operands[0])
	case len(operands) == 1:
		return operands[0]
	case t.op == token.LOR:
		shape.Choices = [][]*model.Shape{operands}
	case t.op == token.LAND:
		for _, operand := range operands {
			shape.Choices = append(shape.Choices, []*model.Shape{operand})
		}
	default:
		return s.compared(t, lifted.LookupPath(cue.MakePath(cue.Index(t.constant))), at)
	}
	return shape
}

// compared gives the shape of the records in which a field passes one comparison with a constant.
func (s *shaper) compared(t *test, constant cue.Value, at *node) *model.Shape {
	constant, _ = constant.Default()
	shape := &model.Shape{Pos: at.pos, Kinds: model.Any &^ model.Null}
	negated := t.op == token.NEQ
	switch {
	case t.constant == 0 || constant.Kind() == cue.NullKind:
		negated = t.op == token.EQL
	case !isScalar(constant) || !constant.IsConcrete():
		s.refuse(at.pos, "an if in %s compares a field with %s, which is no constant scalar", at.path(), brief(constant)).Help =
			"compare it with a string, a number, a boolean or null"
	case t.op == token.EQL || t.op == token.NEQ:
		shape = s.scalars(constant, at)
	default:
		shape.Kinds = kindsOf(constant)
		if shape.Kinds&model.Number != 0 {
			shape.Kinds = model.Number
		}
		s.bound(shape, t.op.String(), constant, at)
	}
	for _, key := range slices.Backward(t.path) {
		shape = &model.Shape{Pos: at.pos, Kinds: model.Record, Fields: []model.ShapeField{{Name: key, Shape: shape}}}
	}
	if negated {
		return failing(shape)
	}
	return shape
}

// failing negates a shape of records. It says "a record that fits the shape must also fit the empty shape", which no
// value does, so only the other records are left.
func failing(shape *model.Shape) *model.Shape {
	return &model.Shape{Pos: shape.Pos, Kinds: model.Record, Conditions: []model.ShapeCondition{{If: shape, Then: &model.Shape{Pos: shape.Pos}}}}
}
