// Package expr parses and types the small languages inside a spec: expressions, templates and field
// paths. It fills in their checked fields, and reports mistakes at their place inside the string.
package expr

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Scope is what an expression can read.
type Scope struct {
	Event, Meta, Raw *types.Type
	Zones            *Zones
	// element is the type of #, or nil outside a predicate.
	element *types.Type
	locals  locals
	// isLost says that a refused step may have defined any local.
	isLost bool
}

// LostScope is the scope after a step that the loader refused. That step may have done anything, so no read is reported.
var LostScope = Scope{Event: types.Unknown, Meta: types.Unknown, Raw: types.Unknown, isLost: true}

// Join gives the scope where the events of all these scopes meet. It has no locals.
func Join(scopes ...Scope) Scope {
	join := func(root model.Root) *types.Type {
		each := make([]*types.Type, len(scopes))
		for i := range scopes {
			each[i] = *scopes[i].root(root)
		}
		return types.Union(each...)
	}
	return Scope{Event: join(model.Event), Meta: join(model.Meta), Raw: join(model.Raw), Zones: joinZones(scopes), element: join(model.Element)}
}

// JoinLocals is Join for scopes that have the same locals, and differ in what they know of them.
func JoinLocals(scopes ...Scope) Scope {
	joined := Join(scopes...)
	joined.locals = scopes[0].locals
	joined.isLost = scopes[0].isLost
	for _, scope := range scopes[1:] {
		if scope.locals.types != nil && joined.locals.types != nil {
			joined.locals.types = types.Union(joined.locals.types, scope.locals.types)
		}
	}
	return joined
}

// narrowed gives the scope with what is left of a node's type, if the node is a field.
func (s Scope) narrowed(node model.Node, narrow narrowing) Scope {
	field, isField := node.(model.Field)
	// The event itself must stay a record, whatever is asked of it.
	if !isField || len(field.Path) == 0 && field.Root != model.Element || field.Outer > 0 {
		return s
	}
	root := s.root(field.Root)
	*root = (*root).Narrow(field.Path, narrow)
	return s
}

func (s *Scope) root(root model.Root) **types.Type {
	switch root {
	case model.Meta:
		return &s.Meta
	case model.Raw:
		return &s.Raw
	case model.Element:
		return &s.element
	case model.Local:
		return &s.locals.types
	default:
		return &s.Event
	}
}

// Checker checks the expressions of one spec. After a mistake, an expression has no Root and its type
// is types.Unknown.
type Checker struct {
	// Diags receives the findings.
	Diags *diag.List
	// Tables are the tables that the lookup function can read.
	Tables []*model.Table
	// Functions and Patterns are the spec's own.
	Functions []*model.Function
	Patterns  []*model.Pattern
	Uses      *Uses
	// Sound, if not nil, receives each text that is checked without a finding, so that no fix changes it.
	Sound *SoundTexts
	// isTrial is set while a fix is tried out.
	isTrial bool
}

// Type checks an expression and gives its type.
func (c Checker) Type(e *model.Expr, scope Scope) *types.Type {
	return c.Expect(e, scope, model.Any, "")
}

// Expect is Type for a place, named by what, that takes only these kinds or null.
func (c Checker) Expect(e *model.Expr, scope Scope, kinds model.Kinds, what string) *types.Type {
	return c.run(e, scope, false, func(t *typer, v *value) { t.expect(*v, kinds, what) }).typ
}

// TimeKey checks the `time` key of a step or a sink, and has the source's zone applied to its value.
func (c Checker) TimeKey(e *model.Expr, scope Scope) {
	c.run(e, scope, false, func(t *typer, v *value) {
		t.expect(*v, model.String|model.Number, "time")
		*v = t.timeInZone(function.KeyWithOffset, *v, localTimeOrDate)
	})
}

// Condition checks a condition, and gives the scopes in which it is true and in which it is not.
func (c Checker) Condition(e *model.Expr, scope Scope) (whenTrue, whenFalse Scope) {
	return c.run(e, scope, false, func(t *typer, v *value) { t.expectCondition(*v) }).outcomes(scope)
}

// Aggregate checks an entry of summarize.
func (c Checker) Aggregate(e *model.Expr, scope Scope) *types.Type {
	return c.run(e, scope, true, func(t *typer, v *value) { t.expectAggregate(*v) }).typ
}

// run parses and types an expression, and fills in its Root. aggregates allows an aggregate function at its top.
// expect checks, and may adapt, the result for the place where the expression stands.
func (c Checker) run(e *model.Expr, scope Scope, aggregates bool, expect func(*typer, *value)) value {
	if e == nil {
		return invalid(span{})
	}
	t := &typer{Checker: c, source: source{Text: e.Source}, zones: scope.Zones, calls: new(calls)}
	if !c.isTrial {
		t.recheck = func(text string) (diag.List, bool) {
			return c.try(text, func(c Checker, mended model.Text) { c.run(&model.Expr{Source: mended}, scope, aggregates, expect) })
		}
	}
	before := len(*c.Diags)
	var result value
	constant, isConstant := e.Root.(model.Const)
	if isConstant {
		result = constantValue(constant.JSON, span{0, len(e.Source.Value)})
	} else {
		e.Root = nil
		tree := t.parse()
		if tree == nil {
			return invalid(span{})
		}
		if aggregates {
			t.aggregate = tree
		}
		result = t.visit(tree, scope)
		e.Calls = t.calls.names
	}
	if !(*c.Diags)[before:].HasErrors() {
		expect(t, &result)
	}
	if (*c.Diags)[before:].HasErrors() {
		return invalid(span{})
	}
	*c.Diags = append(*c.Diags, t.doubts...)
	if scope.Event != types.Unknown && t.doubts == nil {
		c.Sound.Add(e.Source)
	}
	e.Root = result.node
	result.typ = result.typ.Bounded()
	return result
}

// try checks the text that a fix would give, by calling check with a Checker that only collects. The Column of each
// finding is its offset in the text.
func (c Checker) try(text string, check func(Checker, model.Text)) (findings diag.List, parses bool) {
	c.Diags = &findings
	c.Sound = nil
	c.Uses = nil
	c.isTrial = true
	mended := model.Text{Value: text, Offsets: func(offset int) diag.Pos { return diag.Pos{Column: offset} }}
	t := &typer{Checker: c, source: source{Text: mended}}
	if t.parse() == nil {
		return nil, false
	}
	check(c, mended)
	return findings, true
}
