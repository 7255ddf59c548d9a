package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

// condition is Go code of type bool.
type condition struct {
	code *jen.Statement
	// operator is the && or || at its top, if any.
	operator string
	// opposite is set where the negation is simpler than a ! before the code.
	opposite *condition
}

func (c condition) not() condition {
	if c.opposite != nil {
		return *c.opposite
	}
	return condition{code: jen.Op("!").Add(c.under("!")), opposite: &c}
}

func (c condition) joined(operator string, right condition) condition {
	return condition{code: jen.Add(c.under(operator)).Op(operator).Add(right.under(operator)), operator: operator}
}

// under gives the code as an operand of another operator.
func (c condition) under(operator string) jen.Code {
	if c.operator == "" || c.operator == operator {
		return c.code
	}
	return jen.Parens(c.code)
}

func (s *scope) condition(node model.Node) condition {
	if !ir.IsCondition(node) {
		return condition{code: s.value(node).Dot("IsTrue").Call()}
	}
	switch node := node.(type) {
	case ir.Ref:
		return condition{code: jen.Id(s.nameOf(node.Local))}
	case model.Unary:
		return s.condition(node.X).not()
	case model.Binary:
		return s.binaryCondition(node)
	default:
		return condition{code: s.function(node.(model.Call))}
	}
}

// orderings has the method of value.Context for each comparison of order.
var orderings = map[string]string{"<": "Less", "<=": "AtMost", ">": "Greater", ">=": "AtLeast"}

// logical joins two conditions with && or ||. The negation joins their negations with dual, the other operator.
func logical(left, right condition, operator, dual string) condition {
	joined := left.joined(operator, right)
	negation := left.not().joined(dual, right.not())
	joined.opposite = &negation
	negation.opposite = &joined
	return joined
}

func (s *scope) binaryCondition(node model.Binary) condition {
	switch node.Op {
	case "and":
		return logical(s.condition(node.Left), s.condition(node.Right), "&&", "||")
	case "or":
		return logical(s.condition(node.Left), s.condition(node.Right), "||", "&&")
	case "==":
		return s.equality(node.Left, node.Right)
	case "!=":
		return s.equality(node.Left, node.Right).not()
	case "<", "<=", ">", ">=":
		left := s.ranked(s.value(node.Left), node.Order)
		right := s.ranked(s.value(node.Right), node.Order)
		return condition{code: s.call(orderings[node.Op], left, right, jen.Lit(at(node.Pos)))}
	case "in":
		if list, ok := node.Right.(model.Const); ok && strings.HasPrefix(list.JSON, "[") {
			set := s.constant("set "+list.JSON, jen.Qual(valuePackage, "NewSet").Call(raw(list.JSON)), "choices")
			return condition{code: set.Dot("Has").Call(s.context(), s.value(node.Left))}
		}
	case "matches":
		source, _ := model.TextOf(node.Right)
		return condition{code: s.call("Matches", s.value(node.Left), s.pattern(source))}
	}
	return condition{code: s.call(camel(node.Op), s.value(node.Left), s.value(node.Right))}
}

func (s *scope) equality(left, right model.Node) condition {
	if _, ok := left.(model.Const); ok {
		left, right = right, left
	}
	if text, ok := model.TextOf(right); ok {
		return condition{code: s.call("Is", s.value(left), raw(text))}
	}
	if literal, ok := right.(model.Const); ok && literal.JSON == "null" {
		return condition{code: s.value(left).Dot("IsNull").Call()}
	}
	return condition{code: s.call("Equal", s.value(left), s.value(right))}
}

// ranked gives an operand of an ordering: its place in the order of an @ordered() enum, if there is one.
func (s *scope) ranked(operand jen.Code, order []string) jen.Code {
	if len(order) == 0 {
		return operand
	}
	return s.call("Rank", operand, s.constant("order "+strings.Join(order, ","), constants(order), "order"))
}

func constants(texts []string) jen.Code {
	var values []jen.Code
	for _, text := range texts {
		values = append(values, constant(text))
	}
	return jen.Index().Add(valueType()).Values(values...)
}
