package expr

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

const notNull = model.Any &^ model.Null

var (
	boolean   = types.Of(model.Bool)
	spellings = map[string]string{"&&": "and", "||": "or", "!": "not", "^": "**"}
)

func (t *typer) unary(node *ast.UnaryNode, scope Scope) value {
	op := cmp.Or(spellings[node.Operator], node.Operator)
	x := t.visit(node.Node, scope)
	result := value{node: model.Unary{Op: op, X: x.node}, at: t.span(node.Location()).to(x.at)}
	if op == "not" {
		t.expect(x, model.Bool, "not")
		result.typ = boolean
		result.whenTrue = x.whenFalse
		result.whenFalse = x.whenTrue
		return result
	}
	if !t.expect(x, model.Number, op) || x.typ == types.Unknown {
		result.typ = types.Unknown
		return result
	}
	literal, isConstant := x.constant()
	switch {
	case op == "+":
		result.node = x.node
		result.typ = x.typ
	case isConstant && x.typ.May(model.Number):
		positive, wasNegative := strings.CutPrefix(literal, "-")
		if wasNegative || literal == "0" {
			return constantValue(positive, result.at)
		}
		return constantValue("-"+literal, result.at)
	default:
		result.typ = computed(numberKinds(x, x), x).WithMeaning(x.typ.Meaning)
	}
	return result
}

func (t *typer) binary(node *ast.BinaryNode, scope Scope) value {
	op := operation{name: cmp.Or(spellings[node.Operator], node.Operator), at: t.span(node.Location()), scope: scope}
	switch op.name {
	case "and", "or":
		return t.logic(op, node)
	case "..":
		t.errorf(diag.Syntax, op.at, "there is no .. operator").Help = "for a range, write x >= 1 and x <= 3"
		return invalid(op.at)
	case "-":
		if name, ok := t.hyphenated(node); ok {
			return t.hyphenatedName(op, node, name)
		}
	}
	if t.negatesTooLittle(op, node) {
		return invalid(op.at)
	}
	fallback := t.claimLooseDefault(op, node)
	op.left = t.visit(node.Left, scope)
	op.right = t.visit(node.Right, scope)
	if fallback != nil {
		t.reportLooseDefault(op, node, fallback)
	}
	switch op.name {
	case "??":
		return t.result(op, types.Union(op.left.typ.Only(notNull), op.right.typ))
	case "==", "!=":
		return t.equality(op)
	case "<", "<=", ">", ">=":
		return t.ordering(op)
	case "in":
		return t.membership(op)
	case "contains", "startsWith", "endsWith", "matches":
		return t.textTest(op)
	default:
		return t.arithmetic(op)
	}
}

// operation is a binary operator with its checked operands.
type operation struct {
	name        string
	at          span
	left, right value
	scope       Scope
	order       []string
	// extent, if not zero, is the place of the whole operation, where that reaches further than left and right.
	extent span
}

// span gives the place of the whole operation.
func (op operation) span() span { return cmp.Or(op.extent, op.left.at.to(op.right.at)) }

func (t *typer) result(op operation, typ *types.Type) value {
	return value{
		node: model.Binary{Op: op.name, Left: op.left.node, Right: op.right.node, Pos: t.At(op.at.start, op.at.end), Order: op.order},
		typ:  typ,
		at:   op.left.at.to(op.right.at),
	}
}

// logic types `and` and `or`. The right side is checked in the scope where the left side has not yet decided the result.
func (t *typer) logic(op operation, node *ast.BinaryNode) value {
	op.left = t.visit(node.Left, op.scope)
	t.expect(op.left, model.Bool, op.name)
	goesOn, decided := op.left.outcomes(op.scope)
	if op.name == "or" {
		goesOn, decided = decided, goesOn
	}
	op.right = t.visit(node.Right, goesOn)
	if op.name == "or" && op.right.typ.Excludes(model.Bool) && op.left.typ.May(op.right.typ.Kinds&notNull) {
		op.right.hint = t.writing(op.span(), t.replace(op.at, "??")).saying("for a default")
	}
	t.expect(op.right, model.Bool, op.name)
	result := t.result(op, boolean)
	rightTrue, rightFalse := op.right.outcomes(goesOn)
	if op.name == "or" {
		result.whenTrue = new(JoinLocals(decided, rightTrue))
		result.whenFalse = &rightFalse
	} else {
		result.whenTrue = &rightTrue
		result.whenFalse = new(JoinLocals(decided, rightFalse))
	}
	return result
}

func (t *typer) arithmetic(op operation) value {
	result, isOnTimes := t.timeArithmetic(op)
	if isOnTimes {
		return result
	}
	takes := model.Number
	if op.name == "+" {
		takes |= model.String
	}
	leftFits := t.expect(op.left, takes, op.name)
	rightFits := t.expect(op.right, takes, op.name)
	if !leftFits || !rightFits || op.name == "+" && !t.expectAlike(op, takes) {
		return t.result(op, types.Unknown)
	}
	divisor, _ := op.right.constant()
	if divisor == "0" && (op.name == "/" || op.name == "%") {
		t.errorf(diag.TypeMismatch, op.right.at, "dividing by zero fails for every event")
	}
	kinds := numberKinds(op.left, op.right)
	switch op.name {
	case "+":
		kinds |= op.left.typ.Kinds & op.right.typ.Kinds & model.String
	case "/", "**":
		kinds = model.Number
	}
	typ := computed(kinds, op.left, op.right).WithMeaning(durationOf(op))
	if op.name == "-" {
		op = t.operandsInZone(op) // at run time, both may turn out to be times
	}
	return t.result(op, typ)
}

func numberKinds(a, b value) model.Kinds {
	switch {
	case !a.typ.May(model.Number) || !b.typ.May(model.Number):
		return 0
	case a.typ.May(model.Float) || b.typ.May(model.Float):
		return model.Number
	default:
		return model.Int
	}
}

// computed gives the type of arithmetic's result: it may be null if an operand may, and is only assumed if an operand is.
func computed(kinds model.Kinds, operands ...value) *types.Type {
	typ := types.Of(kinds)
	for _, operand := range operands {
		if operand.typ == types.Unknown {
			return types.Unknown
		}
		if operand.typ.May(model.Null) {
			typ = typ.OrNull()
		}
		if operand.typ.Assumed {
			typ = typ.Assume()
		}
	}
	return typ
}

// negatesTooLittle reports `not a == b`, which parses as `(not a) == b`.
func (t *typer) negatesTooLittle(op operation, node *ast.BinaryNode) bool {
	not, ok := node.Left.(*ast.UnaryNode)
	if !ok || not.Operator != "not" && not.Operator != "!" || !isTest[op.name] {
		return false
	}
	at := t.span(not.Location())
	isInfix := isTest[t.Value[at.start:at.end]] // as in `a not in b`
	isBracketed := t.balanced(at.to(op.at)).start < at.start
	if isInfix || isBracketed {
		return false
	}
	// The right side is visited for its extent, and for any mistakes of its own.
	test := span{at.end, t.visit(node.Right, op.scope).at.end}
	test.start += len(t.Value[test.start:]) - len(strings.TrimLeft(t.Value[test.start:], " \t\n"))
	mistake := t.errorf(diag.Syntax, at, "%s applies only to what follows it, not to the whole comparison", not.Operator)
	t.advise(mistake, t.writing(at.to(test), t.wrap(test, "(", ")")))
	return true
}

var isTest = map[string]bool{
	"==": true, "!=": true, "<": true, "<=": true, ">": true, ">=": true,
	"in": true, "contains": true, "startsWith": true, "endsWith": true, "matches": true,
}

var (
	nameBefore = regexp.MustCompile(`[\pL_][\pL\pN_]*(-[\pL_][\pL\pN_]*)*$`)
	nameAfter  = regexp.MustCompile(`^(-[\pL_][\pL\pN_]*)+`)
)

// maxName bounds how far back hyphenated looks.
const maxName = 256

// hyphenated finds the name in `user-agent`, which parses as a subtraction.
func (t *typer) hyphenated(node *ast.BinaryNode) (span, bool) {
	minus := t.span(node.Location()).start
	before := nameBefore.FindString(t.Value[max(0, minus-maxName):minus])
	after := nameAfter.FindString(t.Value[minus:])
	name := span{minus - len(before), minus + len(after)}
	return name, before != "" && after != "" && !strings.HasPrefix(t.Value[name.end:], "(")
}

// hyphenatedName checks a subtraction that may be meant as one name. It is an error only if it cannot
// work as a subtraction.
func (t *typer) hyphenatedName(op operation, node *ast.BinaryNode, name span) value {
	text := t.text(name)
	change := model.Change{Start: name.start, End: name.end, Text: fieldSpelling(text)}
	if strings.HasSuffix(t.Value[:name.start], ".") {
		change = model.Change{Start: name.start - 1, End: name.end, Text: "[" + quote(text) + "]"}
	}
	hint := t.writing(span{change.Start, change.End}, []model.Change{change}).saying("for the field").or("to subtract, put spaces around the -")
	mistakes, doubts := len(*t.Diags), len(t.doubts)
	op.left = t.visit(node.Left, op.scope)
	op.right = t.visit(node.Right, op.scope)
	result := t.arithmetic(op)
	result.hint = hint
	t.doubts = t.doubts[:doubts]
	switch {
	case len(*t.Diags) > mistakes:
		*t.Diags = (*t.Diags)[:mistakes]
		t.advise(t.errorf(diag.Syntax, name, "%s is read as a subtraction, which cannot work here", text), hint)
		result.typ = types.Unknown
	case op.right.typ.May(model.String) && op.right.typ != types.Unknown:
		t.advise(t.doubtf(diag.Syntax, name, "%s is read as a subtraction", text), hint)
	}
	return result
}
