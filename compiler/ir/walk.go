package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

// operandsOf gives pointers to a statement's operands, leaving out those in nested blocks.
func operandsOf(s Statement) (operands []*model.Node) {
	switch s := s.(type) {
	case *Let:
		if s.Value != nil {
			operands = append(operands, &s.Value)
		}
	case *Assign:
		operands = append(operands, &s.Value)
	case *Pick:
		operands = append(operands, &s.Text)
	case *Store:
		operands = append(operands, &s.Value)
	case *Give:
		if s.Value != nil {
			operands = append(operands, &s.Value)
		}
	case *Absorb:
		operands = append(operands, &s.Record)
	case *Map:
		operands = append(operands, &s.Tag)
	case *Detect:
		operands = append(operands, &s.Tag)
		for i := range s.Given {
			operands = append(operands, &s.Given[i])
		}
	case *If:
		operands = append(operands, &s.Test)
	case *Switch:
		operands = append(operands, &s.Subject)
	case *Reject:
		for i := range s.Parts {
			operands = append(operands, &s.Parts[i])
		}
	case *Effect:
		for i := range s.Args {
			operands = append(operands, &s.Args[i])
		}
	}
	return operands
}

// blocksOf gives pointers to the blocks directly inside a statement.
func blocksOf(s Statement) (blocks []*Block) {
	switch s := s.(type) {
	case *If:
		return []*Block{&s.Then, &s.Else}
	case *Detect:
		return []*Block{&s.Body}
	case *Unroll:
		return []*Block{&s.Body}
	case *Switch:
		for i := range s.Arms {
			blocks = append(blocks, &s.Arms[i])
		}
	}
	return blocks
}

// all gives the statements of a block and of all nested blocks, in order.
func (b Block) all() []Statement { return b.appendAll(nil) }

func (b Block) appendAll(all []Statement) []Statement {
	for _, s := range b {
		all = append(all, s)
		for _, inner := range blocksOf(s) {
			all = inner.appendAll(all)
		}
	}
	return all
}

// leaves reports whether no event runs past the end of a block.
func (b Block) leaves() bool {
	if len(b) == 0 {
		return false
	}
	switch last := b[len(b)-1].(type) {
	case *Leave:
		return true
	case *If, *Switch:
		return !slices.ContainsFunc(blocksOf(last), func(arm *Block) bool { return !arm.leaves() })
	}
	return false
}

// withChildren gives a copy of a node with each child replaced by the result of change, which is called in the order of
// evaluation. It extends expr.MapOperands to the nodes of this package.
func withChildren(node model.Node, change func(model.Node) model.Node) model.Node {
	switch node := node.(type) {
	case Part:
		return Part{Of: change(node.Of), Path: node.Path}
	case Narrowed:
		node.Of = change(node.Of)
		return node
	case Computed:
		return Computed{Of: change(node.Of)}
	case Present:
		return Present{Of: change(node.Of)}
	case WholeEvent:
		return WholeEvent{Of: change(node.Of)}
	case Repaired:
		return Repaired{Of: change(node.Of)}
	}
	return expr.MapOperands(node, change)
}

// rewrite changes each node of a tree, from the leaves up.
func rewrite(node model.Node, change func(model.Node) model.Node) model.Node {
	return change(withChildren(node, func(child model.Node) model.Node { return rewrite(child, change) }))
}

// rewriteOperands is rewrite for each operand of a statement.
func rewriteOperands(s Statement, change func(model.Node) model.Node) {
	for _, operand := range operandsOf(s) {
		*operand = rewrite(*operand, change)
	}
}

// nodesOf gives all nodes in a statement's own operands.
func nodesOf(s Statement) (nodes []model.Node) {
	for _, operand := range operandsOf(s) {
		nodes = append(nodes, nodesIn(*operand)...)
	}
	return nodes
}

func nodesIn(root model.Node) (nodes []model.Node) {
	rewrite(root, func(node model.Node) model.Node {
		nodes = append(nodes, node)
		return node
	})
	return nodes
}

// readOf reports whether a node reads the event, and gives its path up to the first index. keys is empty for `this`.
func readOf(node model.Node) (keys model.Path, isRead bool) {
	field, isField := node.(model.Field)
	if !isField || field.Root != model.Event {
		return nil, false
	}
	keys, _ = field.Path.SplitKeys()
	return keys, true
}

// partOf reads a path of a value.
func partOf(node model.Node, path model.Path) model.Node {
	inner, isPart := node.(Part)
	switch {
	case len(path) == 0:
		return node
	case isPart:
		return Part{Of: inner.Of, Path: slices.Concat(inner.Path, path)}
	}
	return Part{Of: node, Path: path}
}

// rowOf gives the entry in the table of functions for a call, and the zero entry for any other node.
func rowOf(node model.Node) function.Function {
	call, isCall := node.(model.Call)
	if !isCall {
		return function.Function{}
	}
	row, _ := function.Lookup(call.Name)
	return row
}

var arithmetic = []string{"+", "-", "*", "/", "%", "**"}

// canFail reports whether evaluating an operand can note a failure.
func canFail(node model.Node) (fails bool) {
	switch node := node.(type) {
	case model.Unary:
		fails = node.Op == "-"
	case model.Binary:
		if node.Op == "??" {
			return canFail(node.Right)
		}
		fails = slices.Contains(arithmetic, node.Op)
	case model.Call:
		fails = rowOf(node).Fails
	case WholeEvent:
		fails = true
	}
	withChildren(node, func(child model.Node) model.Node {
		fails = fails || canFail(child)
		return child
	})
	return fails
}

// IsCondition reports whether an operand is computed as a Bool.
func IsCondition(node model.Node) bool {
	switch node := node.(type) {
	case model.Unary:
		return node.Op == "not"
	case model.Binary:
		return node.Op != "??" && !slices.Contains(arithmetic, node.Op)
	case model.Call:
		return rowOf(node).ReturnsBool()
	case Ref:
		return node.Local.Type == Bool
	}
	return false
}
