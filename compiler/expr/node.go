package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Operands gives the nodes directly below a node.
func Operands(node model.Node) []model.Node {
	switch node := node.(type) {
	case model.Member:
		return []model.Node{node.Of, node.Key}
	case model.Unary:
		return []model.Node{node.X}
	case model.Binary:
		return []model.Node{node.Left, node.Right}
	case model.Conditional:
		return []model.Node{node.If, node.Then, node.Else}
	case model.Call:
		return node.Args
	case model.Predicate:
		return []model.Node{node.Body}
	case model.ListOf:
		return node.Elements
	case model.RecordOf:
		return node.Values
	default:
		return nil
	}
}

// RowOf gives the function that a node calls. For any other node it gives the zero row.
func RowOf(node model.Node) function.Function {
	call, _ := node.(model.Call)
	row, _ := function.Lookup(call.Name)
	return row
}

// Contains reports whether a node, or one below it, passes a test.
func Contains(node model.Node, test func(model.Node) bool) bool {
	return test(node) || slices.ContainsFunc(Operands(node), func(operand model.Node) bool { return Contains(operand, test) })
}

// MapOperands gives a node with each operand replaced, or nil if replace gives nil for one.
func MapOperands(node model.Node, replace func(model.Node) model.Node) model.Node {
	operands := slices.Clone(Operands(node))
	for i, operand := range operands {
		operands[i] = replace(operand)
		if operands[i] == nil {
			return nil
		}
	}
	switch node := node.(type) {
	case model.Member:
		return model.Member{Of: operands[0], Key: operands[1]}
	case model.Unary:
		return model.Unary{Op: node.Op, X: operands[0]}
	case model.Binary:
		node.Left, node.Right = operands[0], operands[1]
		return node
	case model.Conditional:
		return model.Conditional{If: operands[0], Then: operands[1], Else: operands[2]}
	case model.Call:
		node.Args = operands
		return node
	case model.Predicate:
		return model.Predicate{Body: operands[0]}
	case model.ListOf:
		return model.ListOf{Elements: operands}
	case model.RecordOf:
		return model.RecordOf{Keys: node.Keys, Values: operands}
	default:
		return node
	}
}

// KeysOf gives all the keys that a node's record can have. It reports false if the node does not tell.
func KeysOf(node model.Node) ([]string, bool) {
	switch node := node.(type) {
	case model.RecordOf:
		return node.Keys, true
	case model.Const:
		return types.Constant(node.JSON).Names(), true
	case model.Call:
		row, _ := function.Lookup(node.Name)
		if row.Picker != nil && row.Picker.PicksGroups {
			source, _ := model.TextOf(node.Args[1])
			return regexp.MustCompile(source).SubexpNames(), true // it has been checked
		}
		if len(row.Params) > 1 && row.Params[1].Form == function.Grok {
			return grok.FromNode(node.Args[1]).Keys(), true
		}
	}
	return nil, false
}

var rootNames = map[model.Root]string{model.Event: "this", model.Meta: "$meta", model.Raw: "$raw", model.Element: "#", model.SourceName: "$source", model.Local: "$"}

// Canonical writes a node so that two nodes have the same text exactly when they compute the same,
// however they were spelled. Operators come first: a + 1 is +(this.a, 1).
func Canonical(node model.Node) string {
	var head string
	switch node := node.(type) {
	case model.Const:
		return node.JSON
	case model.Field:
		return strings.TrimSuffix(strings.Repeat("^", node.Outer)+rootNames[node.Root]+"."+types.PathText(node.Path), ".")
	case model.Member:
		head = "[]"
	case model.Unary:
		head = node.Op
	case model.Binary:
		head = node.Op
	case model.Conditional:
		head = "?:"
	case model.Call:
		head = node.Name
	case model.Predicate:
		head = "each"
	case model.ListOf:
		head = "list"
	case model.RecordOf:
		head = fmt.Sprintf("record%q", node.Keys)
	}
	var operands []string
	for _, operand := range Operands(node) {
		operands = append(operands, Canonical(operand))
	}
	return head + "(" + strings.Join(operands, ", ") + ")"
}
