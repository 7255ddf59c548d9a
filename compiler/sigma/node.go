package sigma

// Tests calls visit for each test below a node, which may be nil. It does not follow an OpSelection.
func (n *Node) Tests(visit func(*Test)) {
	if n == nil {
		return
	}
	if n.Op == OpTest {
		visit(n.Test)
	}
	for _, child := range n.Children {
		child.Tests(visit)
	}
}

// join combines one or more nodes with OpAnd or OpOr, without needless nesting.
func join(op Op, nodes ...*Node) *Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	joined := &Node{Op: op}
	for _, node := range nodes {
		if node.Op == op {
			joined.Children = append(joined.Children, node.Children...)
		} else {
			joined.Children = append(joined.Children, node)
		}
	}
	return joined
}

func not(node *Node) *Node {
	return &Node{Op: OpNot, Children: []*Node{node}}
}

func leaf(test Test) *Node {
	return &Node{Op: OpTest, Test: &test}
}
