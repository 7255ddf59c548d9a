// Package expr parses and types the small languages inside a spec: expressions, templates and field
// paths. It fills in their checked fields, and reports mistakes at their place inside the string.
package expr

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Scope is what an expression can read.
type Scope struct {
	Event, Meta, Raw *types.Type
	Zones            *Zones
	element          *types.Type
}

// Join gives the scope where the events of all these scopes meet.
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

func (s *Scope) root(root model.Root) **types.Type {
	switch root {
	case model.Meta:
		return &s.Meta
	case model.Raw:
		return &s.Raw
	case model.Element:
		return &s.element
	default:
		return &s.Event
	}
}

// Checker checks the expressions of one spec. After a mistake, an expression has no Root and its type
// is types.Unknown.
type Checker struct {
	// Diags receives the findings.
	Diags *diag.List
	// Tables are those that lookup can read.
	Tables []*model.Table
	// Functions and Patterns are the spec's own.
	Functions []*model.Function
	Patterns  []*model.Pattern
	// Sound, if not nil, receives the texts that have no mistake.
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
	return c.run(e, scope, false, func(t *typer, v value) { t.expect(v, kinds, what) }).typ
}

// Condition checks a condition, and gives the scopes in which it is true and in which it is not.
func (c Checker) Condition(e *model.Expr, scope Scope) (whenTrue, whenFalse Scope) {
	return c.run(e, scope, false, (*typer).expectCondition).outcomes(scope)
}

// Aggregate checks an entry of summarize.
func (c Checker) Aggregate(e *model.Expr, scope Scope) *types.Type {
	return c.run(e, scope, true, (*typer).expectAggregate).typ
}

func (c Checker) run(e *model.Expr, scope Scope, aggregates bool, expect func(*typer, value)) value {
	if e == nil {
		return invalid(span{})
	}
	t := &typer{Checker: c, source: source{Text: e.Source}, zones: scope.Zones}
	if !c.isTrial {
		t.recheck = func(text string) (diag.List, bool) { return c.try(text, scope, aggregates, expect) }
	}
	before := len(*c.Diags)
	var result value
	if constant, ok := e.Root.(model.Const); ok {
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
	}
	if !(*c.Diags)[before:].HasErrors() {
		expect(t, result)
	}
	if (*c.Diags)[before:].HasErrors() {
		return invalid(span{})
	}
	*c.Diags = append(*c.Diags, t.doubts...)
	if scope.Event != types.Unknown && t.doubts == nil {
		c.Sound.Add(e.Source)
	}
	e.Root, result.typ = result.node, result.typ.Bounded()
	return result
}

// try checks an expression that a fix has made. The Column of each finding is its offset in the text.
func (c Checker) try(text string, scope Scope, aggregates bool, expect func(*typer, value)) (findings diag.List, parses bool) {
	c.Diags = &findings
	c.Sound = nil
	c.isTrial = true
	mended := model.Text{Value: text, Offsets: func(offset int) diag.Pos { return diag.Pos{Column: offset} }}
	t := &typer{Checker: c, source: source{Text: mended}}
	if t.parse() == nil {
		return nil, false
	}
	c.run(&model.Expr{Source: mended}, scope, aggregates, expect)
	return findings, true
}
