package ir

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

// fold computes constant operands, and replaces each Local that only stands for a constant or for (a part of) another
// Local.
func fold(f *Function) { f.Body = foldBlock(f.Body, map[*Local]model.Node{}) }

func foldBlock(b Block, aliases map[*Local]model.Node) (folded Block) {
	for _, s := range b {
		rewriteOperands(s, markComputed)
		rewriteOperands(s, func(node model.Node) model.Node {
			ref, _ := node.(Ref)
			if aliases[ref.Local] != nil {
				return aliases[ref.Local]
			}
			return foldNode(node)
		})
		let, isLet := s.(*Let)
		if isLet && let.Local.Type == Value && isAlias(let.Value) {
			aliases[let.Local] = let.Value
			continue
		}
		for _, inner := range blocksOf(s) {
			*inner = foldBlock(*inner, aliases)
		}
		folded = append(folded, s)
	}
	return folded
}

// markComputed wraps each list of networks that the spec does not give as a constant. Emit prepares a constant list at
// start-up, and trusts that the checker has validated it. That does not hold for a list that only folding makes
// constant.
func markComputed(node model.Node) model.Node {
	call, isCall := node.(model.Call)
	if !isCall {
		return node
	}
	for i, argument := range call.Args {
		switch argument.(type) {
		case model.Const, Computed:
		default:
			if rowOf(call).Params[i].Form == function.Networks {
				call.Args[i] = Computed{Of: argument}
			}
		}
	}
	return call
}

func isAlias(node model.Node) bool {
	switch node := node.(type) {
	case model.Const, Ref:
		return true
	case Part:
		_, isOfLocal := node.Of.(Ref)
		return isOfLocal
	}
	return false
}

// foldNode simplifies a node whose children are simplified.
func foldNode(node model.Node) model.Node {
	switch node := node.(type) {
	case model.Member:
		return foldMember(node)
	case Part:
		return partOf(node.Of, node.Path)
	case model.Binary:
		return foldBinary(node)
	case model.Conditional:
		test, isConstant := node.If.(model.Const)
		if isConstant && test.JSON == "true" {
			return node.Then
		} else if isConstant {
			return node.Else
		}
	}
	return node
}

func foldMember(node model.Member) model.Node {
	if key, isText := model.TextOf(node.Key); isText {
		return partOf(node.Of, model.Path{{Key: key}})
	}
	literal, _ := node.Key.(model.Const)
	index, err := strconv.Atoi(literal.JSON)
	if err != nil {
		return node
	}
	if isRecordLiteral(node.Of) {
		return partOf(node.Of, model.Path{{Key: strconv.Itoa(index)}})
	}
	return partOf(node.Of, model.Path{{Kind: model.Index, Index: index}})
}

func isRecordLiteral(node model.Node) bool {
	_, isComputed := node.(model.RecordOf)
	literal, _ := node.(model.Const)
	return isComputed || strings.HasPrefix(literal.JSON, "{")
}

var integerOperations = map[string]func(result, a, b *big.Int) *big.Int{"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul}

func foldBinary(node model.Binary) model.Node {
	left, isConstant := node.Left.(model.Const)
	call, _ := node.Left.(model.Call)
	right, _ := node.Right.(model.Const)
	switch {
	case node.Op == "??" && right == null && call.Name == "parse_syslog" && !slices.ContainsFunc(call.Args, canFail):
		// The pick pass handles only a plain call, so the ?? moves into the function.
		call.Name = function.SyslogOrNull.Name
		return call
	case node.Op == "??" && left == null:
		return node.Right
	case node.Op == "??" && isConstant:
		return left
	}
	a, b := integerOf(node.Left), integerOf(node.Right)
	operate := integerOperations[node.Op]
	if a == nil || b == nil || operate == nil {
		return node
	}
	result := operate(new(big.Int), a, b)
	if !result.IsInt64() {
		return node
	}
	return model.Const{JSON: result.String()}
}

// integerOf gives nil for anything but a constant int64.
func integerOf(node model.Node) *big.Int {
	literal, _ := node.(model.Const)
	n, err := strconv.ParseInt(literal.JSON, 10, 64)
	if err != nil {
		return nil
	}
	return big.NewInt(n)
}
