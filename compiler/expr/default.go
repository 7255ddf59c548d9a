package expr

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
)

var isArithmetic = map[string]bool{"+": true, "-": true, "*": true, "/": true, "%": true, "**": true, "^": true}

// claimLooseDefault finds the ?? in `a + b * c ?? d`. That looks like a default for the sum, but applies only to c.
// It remembers the operator, so that only the outermost operation reports it. It gives nil if there is none.
func (t *typer) claimLooseDefault(op operation, node *ast.BinaryNode) *ast.BinaryNode {
	if op.name == "??" {
		return nil
	}
	fallback := lastDefault(node.Right, isArithmetic[op.name])
	if fallback == nil || slices.Contains(t.looseDefaults, fallback) {
		return nil
	}
	between := op.at.to(t.span(fallback.Location()))
	isBracketed := t.balanced(between).end > between.end
	if isBracketed {
		return nil
	}
	t.looseDefaults = append(t.looseDefaults, fallback)
	return fallback
}

// lastDefault gives the ?? at the right end of an operand, or nil. It descends through signs, and with pastArithmetic
// also through the right side of arithmetic.
func lastDefault(operand ast.Node, pastArithmetic bool) *ast.BinaryNode {
	switch node := operand.(type) {
	case *ast.UnaryNode:
		if isArithmetic[node.Operator] {
			return lastDefault(node.Node, pastArithmetic)
		}
	case *ast.BinaryNode:
		if node.Operator == "??" {
			return node
		}
		if pastArithmetic && isArithmetic[node.Operator] {
			return lastDefault(node.Right, pastArithmetic)
		}
	}
	return nil
}

// reportLooseDefault reports what claimLooseDefault has found. A default for a literal does nothing, so it is an error.
// Any other may be meant, and gets a warning.
func (t *typer) reportLooseDefault(op operation, node, fallback *ast.BinaryNode) {
	first := fallback
	for lastDefault(first.Left, false) == first.Left {
		first = first.Left.(*ast.BinaryNode)
	}
	at, whole := t.span(first.Location()), t.balanced(op.span())
	before := span{whole.start, len(strings.TrimRight(t.Value[:at.start], " \t\n"))}

	var report *diag.Diagnostic
	switch {
	case isLiteral(first.Left):
		report = t.errorf(diag.Syntax, at, "?? applies only to the constant before it, which is never null")
	case isArithmetic[op.name]:
		report = t.doubtf(diag.Syntax, at, "?? applies only to the operand before it, not to all of %s", t.text(before))
	default:
		return
	}
	operand := span{t.operandStart(node, fallback), whole.end}
	forOperand := t.writing(whole, t.wrap(operand, "(", ")")).saying("for the last operand's default")
	t.advise(report, t.writing(whole, t.wrap(before, "(", ")")).saying("for the result's default").or(forOperand.help))
	if report.Severity == diag.Warning {
		report.Fix = nil // only the author knows which was meant
	}
}

// operandStart gives where the operand that a ?? applies to starts, which is after the last operator outside it.
func (t *typer) operandStart(outer, fallback *ast.BinaryNode) int {
	after := 0
	rest := ast.Node(outer)
	for rest != ast.Node(fallback) {
		after = t.span(rest.Location()).end
		switch node := rest.(type) {
		case *ast.UnaryNode:
			rest = node.Node
		case *ast.BinaryNode:
			rest = node.Right
		}
	}
	return len(t.Value) - len(strings.TrimLeft(t.Value[after:], " \t\n"))
}

func isLiteral(node ast.Node) bool {
	switch node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.BoolNode:
		return true
	}
	return false
}
