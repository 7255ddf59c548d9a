package expr

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// typer turns the syntax tree of one expression into model nodes and types.
type typer struct {
	Checker
	source
	// aggregate is the one node that may call an aggregate.
	aggregate ast.Node
	// secret is the one node that may call secret.
	secret ast.Node
	zones  *Zones
	// looseDefaults are the ?? operators that an operator to their left has claimed to report.
	looseDefaults []*ast.BinaryNode
	// doubts are warnings, which only matter if there is no error.
	doubts diag.List
	calls  *calls
	// parameters is nil outside the body of a spec's function. callers has the functions that are being inlined.
	parameters map[string]value
	callers    []*model.Function
	// recheck checks a fixed version of the expression in the same place, to try the fix out. It is nil during such a
	// trial. trials counts its calls.
	recheck func(text string) (findings diag.List, parses bool)
	trials  int
}

// calls is what an expression shares with the bodies of the functions that it calls.
type calls struct {
	// names has the spec's functions that the expression calls, directly or not.
	names []string
	// nodes counts the syntax nodes that have been typed or copied, which maxNodes bounds.
	nodes int
	// isRefused says that the expression has been reported as too large.
	isRefused bool
}

// value is a checked part of an expression.
type value struct {
	node model.Node
	typ  *types.Type
	at   span
	// elements holds the value of each element, if this value is a list literal.
	elements []value
	// isUndeclared marks a bare name that is no known field, and is accepted only because the event's type is open.
	isUndeclared bool
	// hint is the likely fix if the value turns out to be of the wrong kind.
	hint advice
	// whenTrue and whenFalse are the narrowed scopes in which a condition is true and false. They are nil if it narrows nothing.
	whenTrue, whenFalse *Scope
}

var null = model.Const{JSON: "null"}

// invalid stands in for a part of an expression that has a mistake. No later check complains about it.
func invalid(at span) value { return value{node: model.ListOf{}, typ: types.Unknown, at: at} }

func constantValue(text string, at span) value {
	return value{node: model.Const{JSON: text}, typ: types.Constant(text), at: at}
}

func (v value) constant() (string, bool) {
	constant, ok := v.node.(model.Const)
	return constant.JSON, ok
}

func (v value) constantText() (string, bool) {
	text, _ := v.constant()
	return types.Unquote(text)
}

// outcomes gives the scopes in which the condition v is true and false.
func (v value) outcomes(scope Scope) (whenTrue, whenFalse Scope) {
	if v.whenTrue == nil {
		return scope, scope
	}
	return *v.whenTrue, *v.whenFalse
}

func (t *typer) errorf(code diag.Code, at span, format string, args ...any) *diag.Diagnostic {
	return t.Diags.Errorf(code, t.pos(at), format, args...)
}

func (t *typer) doubtf(code diag.Code, at span, format string, args ...any) *diag.Diagnostic {
	return t.doubts.Warnf(code, t.pos(at), format, args...)
}

// expect reports a value that cannot be of these kinds.
func (t *typer) expect(v value, kinds model.Kinds, what string) bool {
	if !v.typ.Excludes(kinds) {
		return true
	}
	mistake := t.errorf(diag.TypeMismatch, v.at, "%s takes %s, but %s is %s",
		what, types.Describe(kinds), t.text(v.at), types.Describe(v.typ.Kinds))
	t.advise(mistake, t.conversion(v, kinds))
	return false
}

func (t *typer) expectCondition(v value) { t.expect(v, model.Bool, "a condition") }

func (t *typer) visit(node ast.Node, scope Scope) value {
	at := t.span(node.Location())
	// In a < b < c the tree shares b, so nesting such chains doubles the work at each level.
	t.calls.nodes++
	if t.calls.nodes > maxNodes {
		t.refuseSize(at)
		return invalid(at)
	}
	switch node := node.(type) {
	case *ast.NilNode:
		return constantValue("null", at)
	case *ast.BoolNode:
		return constantValue(strconv.FormatBool(node.Value), at)
	case *ast.StringNode:
		t.doubtEscapes(at, node.Value)
		return constantValue(types.Quote(node.Value), at)
	case *ast.IntegerNode:
		return t.integer(at)
	case *ast.FloatNode:
		text := t.text(at)
		if json.Valid([]byte(text)) {
			return constantValue(text, at)
		}
		return constantValue(strconv.FormatFloat(node.Value, 'g', -1, 64), at)
	case *ast.ArrayNode:
		return t.list(node, scope)
	case *ast.MapNode:
		return t.record(node, scope)
	case *ast.IdentifierNode:
		return t.identifier(node, scope)
	case *ast.PointerNode:
		return t.pointer(node, scope)
	case *ast.ChainNode:
		return t.visit(node.Node, scope)
	case *ast.MemberNode:
		return t.member(node, scope)
	case *ast.SliceNode:
		return t.slice(node, scope)
	case *ast.UnaryNode:
		return t.unary(node, scope)
	case *ast.BinaryNode:
		return t.binary(node, scope)
	case *ast.ConditionalNode:
		return t.conditional(node, scope)
	case *ast.CallNode:
		return t.callNode(node, scope)
	case *ast.BuiltinNode:
		return t.call(node, node.Name, node.Arguments, scope)
	case *ast.BytesNode:
		t.errorf(diag.Syntax, at, "there are no byte strings").Help = "leave out the b"
	default:
		t.errorf(diag.Syntax, span{0, len(t.Value)}, "an expression has no let and no semicolons").Help =
			`keep an intermediate value in a local, with a step before: {let: {name: "…"}}, and read it as $name`
	}
	return invalid(at)
}

func (t *typer) refuseSize(at span) {
	if !t.calls.isRefused {
		t.errorf(diag.Syntax, at, "the expression is too large").Help = "keep its parts in locals, with let steps"
	}
	t.calls.isRefused = true
}

func (t *typer) integer(at span) value {
	integer, ok := parseInteger(t.text(at))
	if !ok || !integer.IsUint64() {
		t.errorf(diag.Syntax, at, "%s does not fit in 64 bits", t.text(at)).Help = "write it as a float or a string"
		return invalid(at)
	}
	return constantValue(integer.String(), at)
}

func (t *typer) list(node *ast.ArrayNode, scope Scope) value {
	list := value{at: t.span(node.Location())}
	var nodes []model.Node
	var each []*types.Type
	for _, child := range node.Nodes {
		element := t.visit(child, scope)
		list.elements = append(list.elements, element)
		nodes = append(nodes, element.node)
		each = append(each, element.typ)
	}
	list.node = model.ListOf{Elements: nodes}
	list.typ = types.ListOf(types.Union(each...))
	if texts, ok := constants(nodes); ok {
		list.node = model.Const{JSON: "[" + strings.Join(texts, ",") + "]"}
	}
	return list
}

var notInLiteral = &types.Cause{Reason: "the record has no such field"}

func (t *typer) record(node *ast.MapNode, scope Scope) value {
	var literal model.RecordOf
	typ := types.Closed(notInLiteral)
	for _, child := range node.Pairs {
		pair, ok := child.(*ast.PairNode)
		if !ok {
			continue
		}
		key, field := t.visit(pair.Key, scope), t.visit(pair.Value, scope)
		name, isText := key.constantText()
		number, isConstant := key.constant()
		if isConstant && key.typ.May(model.Number) {
			name, isText = number, true
		}
		switch {
		case !isText:
			t.errorf(diag.Syntax, key.at, "a key in a record must be a name or a quoted string")
		case slices.Contains(literal.Keys, name):
			t.errorf(diag.Syntax, key.at, "the record has the key %q twice", name)
		default:
			literal.Keys = append(literal.Keys, name)
			literal.Values = append(literal.Values, field.node)
			typ = typ.With(name, field.typ)
		}
	}
	record := value{node: literal, typ: typ, at: t.span(node.Location())}
	if texts, ok := constants(literal.Values); ok {
		for i, key := range literal.Keys {
			texts[i] = types.Quote(key) + ":" + texts[i]
		}
		record.node = model.Const{JSON: "{" + strings.Join(texts, ",") + "}"}
	}
	return record
}

func constants(nodes []model.Node) ([]string, bool) {
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		constant, ok := node.(model.Const)
		if !ok {
			return nil, false
		}
		texts[i] = constant.JSON
	}
	return texts, true
}

func (t *typer) conditional(node *ast.ConditionalNode, scope Scope) value {
	condition := t.visit(node.Cond, scope)
	if node.Exp1 == node.Cond {
		t.errorf(diag.Syntax, t.withNext(condition.at), "there is no ?: operator").Help = "for a default, write x ?? y"
		return invalid(condition.at)
	}
	t.expectCondition(condition)
	whenTrue, whenFalse := condition.outcomes(scope)
	then, otherwise := t.visit(node.Exp1, whenTrue), t.visit(node.Exp2, whenFalse)
	return value{
		node: model.Conditional{If: condition.node, Then: then.node, Else: otherwise.node},
		typ:  types.Union(then.typ, otherwise.typ),
		at:   condition.at.to(otherwise.at),
	}
}
