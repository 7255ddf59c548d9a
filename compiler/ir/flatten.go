package ir

import "github.com/pipec-dev/pipec/compiler/model"

// flatten turns the operands that Go has no expression for, which are ?: and ??, into statements.
func flatten(f *Function) { f.Body = flatBlock(f.Body) }

func flatBlock(b Block) Block {
	flat := &flattening{}
	for _, s := range b {
		let, isLet := s.(*Let)
		if isLet && let.Local != nil && let.Local.Type == Value && isChoice(let.Value) {
			flat.define(let.Local, let.Value)
			continue
		}
		for _, operand := range operandsOf(s) {
			*operand = flat.operand(*operand)
		}
		for _, inner := range blocksOf(s) {
			*inner = flatBlock(*inner)
		}
		flat.add(s)
	}
	return flat.block
}

// flattening is a block being written.
type flattening struct{ block Block }

func (f *flattening) add(s Statement) { f.block = append(f.block, s) }

// isTrivial reports whether an operand may be evaluated even when its value is not needed.
func isTrivial(node model.Node) bool {
	switch node.(type) {
	case model.Const, model.Field, Ref, Picked:
		return true
	}
	return false
}

// IsRead reports whether an operand only reads a value that is there, and so always gives the same within a statement.
func IsRead(node model.Node) bool {
	switch node := node.(type) {
	case Part:
		return IsRead(node.Of)
	case Drafted:
		return true
	}
	return isTrivial(node)
}

// isChoice reports whether an operand is a ?: or a ?? that must become an If, because a side of it may be evaluated
// only when it is chosen.
func isChoice(node model.Node) bool {
	switch node := node.(type) {
	case model.Conditional:
		return !isTrivial(node.Then) || !isTrivial(node.Else)
	case model.Binary:
		return node.Op == "??" && !isTrivial(node.Right)
	}
	return false
}

// operand adds the statements that the choices in a tree need, and gives the tree with their Locals in their place.
func (f *flattening) operand(node model.Node) model.Node {
	if isChoice(node) {
		local := &Local{Words: []string{"choice"}}
		f.define(local, node)
		return Ref{Local: local}
	}
	switch node := node.(type) {
	case model.Predicate:
		return lambdaOf(node.Body)
	case model.Binary:
		switch node.Op {
		case "and", "or":
			return f.logic(node)
		case "??":
			node.Left = f.attempt(node.Left)
			return node
		}
	}
	return withChildren(node, f.operand)
}

func lambdaOf(node model.Node) Lambda {
	inner := &flattening{}
	result := inner.operand(node)
	return Lambda{Body: inner.block, Result: result}
}

// define adds the statements that give a new Local the value of a ?: or a ??.
func (f *flattening) define(local *Local, choice model.Node) {
	coalescence, isCoalescence := choice.(model.Binary)
	if !isCoalescence {
		f.add(&Let{Local: local})
		f.assign(local, choice)
		return
	}
	f.add(&Let{local, f.attempt(coalescence.Left)})
	isNull := model.Binary{Op: "==", Left: Ref{Local: local}, Right: null}
	f.add(&If{Test: isNull, Then: assignment(local, coalescence.Right)})
}

func assignment(local *Local, node model.Node) Block {
	inner := &flattening{}
	inner.assign(local, node)
	return inner.block
}

func (f *flattening) assign(local *Local, node model.Node) {
	conditional, isConditional := node.(model.Conditional)
	if !isConditional || local.Type != Value {
		f.add(&Assign{local, f.operand(node)})
		return
	}
	test := f.operand(conditional.If)
	f.add(&If{Test: test, Then: assignment(local, conditional.Then), Else: assignment(local, conditional.Else)})
}

// attempt is like operand, for the left side of ??. If that side fails, its value is null and the failure is forgotten.
func (f *flattening) attempt(node model.Node) model.Node {
	if !canFail(node) {
		return f.operand(node)
	}
	earlier := &Local{Words: []string{"earlier"}, Type: Failure}
	f.add(&Let{earlier, Suspend{}})
	tried := &Local{Words: []string{"tried"}}
	f.add(&Let{tried, Recovered{Of: f.operand(node), Suspended: earlier}})
	return Ref{Local: tried}
}

// logic keeps the statements of the right side of `and` and `or` from running when the left side decides.
func (f *flattening) logic(node model.Binary) model.Node {
	node.Left = f.operand(node.Left)
	right := lambdaOf(node.Right)
	if len(right.Body) == 0 {
		node.Right = right.Result
		return node
	}
	holds := &Local{Words: []string{"holds"}, Type: Bool}
	f.add(&Let{holds, node.Left})
	var needsRight model.Node = Ref{Local: holds}
	if node.Op == "or" {
		needsRight = model.Unary{Op: "not", X: needsRight}
	}
	f.add(&If{Test: needsRight, Then: append(right.Body, &Assign{holds, right.Result})})
	return Ref{Local: holds}
}
