package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// A call of a spec's function is replaced by the function's body, with the arguments in place of the parameters.
// The body is typed anew for each call.

// ownFunction gives the spec's function of this name, or nil. A built-in function of the same name wins.
func (t *typer) ownFunction(name string) *model.Function {
	index := slices.IndexFunc(t.Functions, func(f *model.Function) bool { return f.Name == name })
	_, isBuiltIn := function.Lookup(name)
	if index < 0 || isBuiltIn {
		return nil
	}
	return t.Functions[index]
}

func signatureOf(f *model.Function) string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Value
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// inline types a call of one of the spec's functions, and gives the function's body with the arguments put in.
func (t *typer) inline(f *model.Function, arguments []ast.Node, at span, scope Scope) value {
	t.Uses.call(f)
	args := make([]value, len(arguments))
	for i, argument := range arguments {
		args[i] = t.visit(argument, scope)
		at = at.to(args[i].at)
	}
	switch {
	case f.Broken || f.Body == nil:
		return invalid(at)
	case slices.Contains(t.callers, f):
		t.refuseRecursion(f, at)
		return invalid(at)
	case len(args) != len(f.Params):
		t.errorf(diag.TypeMismatch, at, "%s cannot take %s", f.Name, countArguments(len(args))).Help = "write " + signatureOf(f)
		return invalid(at)
	}
	if !slices.Contains(t.calls.names, f.Name) {
		t.calls.names = append(t.calls.names, f.Name)
	}
	call := t.newInlining(f, args, scope)
	before := len(*t.Diags)
	body, doubts := call.typeBody(t.Checker, f.Body.Source)
	t.noteCall(f, at, (*t.Diags)[before:])
	t.noteCall(f, at, doubts)
	t.doubts = append(t.doubts, doubts...)
	if (*t.Diags)[before:].HasErrors() {
		return invalid(at)
	}
	if scope.Event != types.Unknown && doubts == nil {
		t.Sound.Add(f.Body.Source)
	}
	return t.resultOf(call, body, at, scope)
}

func (t *typer) refuseRecursion(f *model.Function, at span) {
	var chain []string
	for _, caller := range t.callers[slices.Index(t.callers, f):] {
		chain = append(chain, caller.Name)
	}
	t.errorf(diag.Cycle, at, "the function %s calls itself: %s → %[1]s", f.Name, strings.Join(chain, " → ")).Help =
		"a function is inlined, so it cannot recur; for a list, use map or filter, and for nested records write out each level"
}

// noteCall adds a note that points at the call to each finding in a function's body.
func (t *typer) noteCall(f *model.Function, at span, findings diag.List) {
	for i := range findings {
		if t.isTrial {
			findings[i].Pos = t.pos(at) // a trial asks where in its own text the findings are
		}
		findings[i].Notes = append(findings[i].Notes, diag.Note{Pos: t.pos(at), Message: f.Name + " is called here"})
	}
}

// inlining is the state of one call of a spec's function while its body is typed.
type inlining struct {
	caller   *typer
	function *model.Function
	scope    Scope
	// parameters has the value of each parameter: the argument itself if that is a constant or a field, and otherwise
	// a temporary local that stands in for it, so that tests in the body can narrow its type.
	parameters map[string]value
	// computed has the argument behind each of those temporary locals, by the local's ID.
	computed map[string]model.Node
}

func (t *typer) newInlining(f *model.Function, args []value, scope Scope) *inlining {
	scope.locals.latest = nil
	scope.element = nil
	call := &inlining{caller: t, function: f, scope: scope, parameters: map[string]value{}, computed: map[string]model.Node{}}
	for i, arg := range args {
		name := f.Params[i].Value
		field, isField := arg.node.(model.Field)
		if isConstant(arg) || isField && field.Root != model.Element {
			call.parameters[name] = value{node: arg.node, typ: arg.typ}
			continue
		}
		standIn := &model.Binding{ID: fmt.Sprint(f.Name, "(", name, ")")}
		call.parameters[name] = value{node: standIn.Field(), typ: arg.typ}
		call.computed[standIn.ID] = arg.node
		call.scope.locals = call.scope.locals.withType(standIn.ID, arg.typ)
	}
	return call
}

// typeBody parses and types text, which is the function's body or a version of it with a fix on trial.
func (call *inlining) typeBody(c Checker, text model.Text) (body value, doubts diag.List) {
	constant, isConstant := call.function.Body.Root.(model.Const)
	if isConstant {
		return constantValue(constant.JSON, span{}), nil
	}
	t := &typer{
		Checker: c, source: source{Text: text}, zones: call.scope.Zones, calls: call.caller.calls,
		parameters: call.parameters, callers: append(slices.Clip(call.caller.callers), call.function),
	}
	if !c.isTrial {
		t.recheck = func(mended string) (findings diag.List, parses bool) {
			return c.try(mended, func(c Checker, text model.Text) { call.typeBody(c, text) })
		}
	}
	tree := t.parse()
	if tree == nil {
		return invalid(span{}), nil
	}
	body = t.visit(tree, call.scope)
	return body, t.doubts
}

// parameter types the use of a parameter in a function's body.
func (t *typer) parameter(name string, at span, scope Scope) value {
	read := t.parameters[name]
	read.at = at
	field, isField := read.node.(model.Field)
	if isField && read.typ != types.Unknown {
		read.typ = (*scope.root(field.Root)).Get(field.Path) // a test in the body may have narrowed it
	}
	return read
}

// refuseMisspeltParameter reports a bare name in a function's body that is a typo of a parameter, and no known field.
func (t *typer) refuseMisspeltParameter(name string, at span, scope Scope) (isRefused bool) {
	nearest, isNear := diag.Nearest(name, slices.Sorted(maps.Keys(t.parameters)))
	if !isNear || !diag.IsTypo(name, nearest) || scope.Event.Knows(name) {
		return false
	}
	mistake := t.errorf(diag.UnknownName, at, "%s is no parameter, so it would be read as a field", name)
	t.advise(mistake, advice{changes: t.replace(at, nearest), more: fmt.Sprintf("did you mean %q?\nfor a field of that name, write this.%s", nearest, name)})
	return true
}

// resultOf turns a typed body into the value of the call: it puts the arguments in place of the temporary locals.
func (t *typer) resultOf(call *inlining, body value, at span, scope Scope) value {
	s := &substitution{computed: call.computed, counts: map[string]int{}, budget: &t.calls.nodes}
	result := value{node: s.node(body.node, 0), typ: body.typ, at: at}
	if t.calls.nodes > maxNodes {
		t.refuseSize(at)
		return invalid(at)
	}
	for id, count := range s.counts {
		if count > 1 && Contains(call.computed[id], isVolatile) {
			t.errorf(diag.TypeMismatch, at, "%s reads an argument twice that differs each time", call.function.Name).Help =
				"keep the argument in a local first, with a let step"
			return invalid(at)
		}
	}
	forCaller := func(learnt *Scope) *Scope {
		learnt = new(*learnt)
		learnt.locals.latest = scope.locals.latest
		learnt.element = scope.element
		return learnt
	}
	if body.whenTrue != nil {
		result.whenTrue = forCaller(body.whenTrue)
		result.whenFalse = forCaller(body.whenFalse)
	}
	return result
}

func isVolatile(node model.Node) bool { return RowOf(node).Volatile }

// substitution puts arguments in place of their stand-ins.
type substitution struct {
	computed map[string]model.Node
	// counts says how often each argument has been put in, by the same ID.
	counts map[string]int
	// budget counts the nodes that have been copied. Past maxNodes the copying stops, and the caller reports the size.
	budget *int
}

// node substitutes within a part of the body. predicates is the number of the body's predicates around that part.
func (s *substitution) node(node model.Node, predicates int) model.Node {
	field, _ := node.(model.Field)
	if field.Root != model.Local || s.computed[field.Path[0].Key] == nil {
		return MapOperands(node, func(operand model.Node) model.Node { return s.node(operand, predicates+predicatesIn(node)) })
	}
	s.counts[field.Path[0].Key]++
	return partOf(s.moved(s.computed[field.Path[0].Key], predicates, 0), field.Path[1:])
}

// moved adjusts an argument that is put inside `further` predicates of the body, so that each # in it still means the
// caller's element. own is the number of the argument's own predicates around node, whose # needs no adjusting.
func (s *substitution) moved(node model.Node, further, own int) model.Node {
	*s.budget++
	field, isField := node.(model.Field)
	switch {
	case *s.budget > maxNodes:
		return node
	case isField && field.Root == model.Element && field.Outer >= own:
		field.Outer += further
		return field
	}
	return MapOperands(node, func(operand model.Node) model.Node { return s.moved(operand, further, own+predicatesIn(node)) })
}

// predicatesIn is 1 for a predicate, and 0 for any other node.
func predicatesIn(node model.Node) int {
	_, isPredicate := node.(model.Predicate)
	if isPredicate {
		return 1
	}
	return 0
}

// partOf reads a constant path of a node's value.
func partOf(node model.Node, path model.Path) model.Node {
	field, isField := node.(model.Field)
	if isField {
		field.Path = slices.Concat(field.Path, path)
		return field
	}
	for _, segment := range path {
		key := model.Const{JSON: fmt.Sprint(segment.Index)}
		if segment.Kind == model.Key {
			key.JSON = types.Quote(segment.Key)
		}
		node = model.Member{Of: node, Key: key}
	}
	return node
}
