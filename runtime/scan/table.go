// Package scan validates JSON and finds the fields that a program reads, in one pass. It has three ways to do so, and
// tries the quickest first: matching a known key order (shapes.go), looking each key up (roamer.go), and a portable
// state machine (plain.go). The first two use vector instructions, and leave every error to the third.
package scan

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Field numbers a path. The numbers hold for a whole program, so spans cross topics.
type Field int

// Path is the keys that lead to a field.
type Path []string

// Span is where a field's value lies in an event. The zero Span means that the field is absent.
type Span struct{ Start, End uint32 }

// Node is a field in the tree of paths.
type Node struct {
	Field Field
	Key   string
	// Quoted is Key as JSON.
	Quoted string
	// Depth is how many objects lie around the field, the event included.
	Depth    int
	Parent   *Node
	Children []*Node

	byKey map[string]*Node
	// keyLengths has a bit for the length of each child's key, modulo 64. It rules out most other keys at once.
	keyLengths uint64
}

// Table holds every path that a program reads or writes.
type Table struct {
	// Root stands for the event itself, which has no span.
	Root  Node
	nodes []*Node
}

// NewTable numbers the paths by their index, and then any parents that are not listed.
func NewTable(paths []Path) *Table {
	t := &Table{Root: Node{Field: -1}, nodes: make([]*Node, len(paths))}
	for i, path := range paths {
		node := &t.Root
		for _, key := range path {
			node = node.add(key)
		}
		node.Field = Field(i)
		t.nodes[i] = node
	}
	for _, node := range t.nodes[:len(paths)] {
		for parent := node.Parent; parent != &t.Root && parent.Field < 0; parent = parent.Parent {
			parent.Field = Field(len(t.nodes))
			t.nodes = append(t.nodes, parent)
		}
	}
	return t
}

// Len is the number of spans that each event has.
func (t *Table) Len() int { return len(t.nodes) }

// PathsUnder gives each field's path, in order, for an event that is the value of a key.
func (t *Table) PathsUnder(key string) []Path {
	paths := make([]Path, len(t.nodes))
	for field, node := range t.nodes {
		for ; node != &t.Root; node = node.Parent {
			paths[field] = append(paths[field], node.Key)
		}
		paths[field] = append(paths[field], key)
		slices.Reverse(paths[field])
	}
	return paths
}

// Node gives a field's place in the tree.
func (t *Table) Node(field Field) *Node { return t.nodes[field] }

func (n *Node) add(key string) *Node {
	if child := n.byKey[key]; child != nil {
		return child
	}
	child := &Node{Field: -1, Key: key, Quoted: string(lex.AppendQuoted(nil, key)), Depth: n.Depth + 1, Parent: n}
	if n.byKey == nil {
		n.byKey = map[string]*Node{}
	}
	n.byKey[key] = child
	n.Children = append(n.Children, child)
	n.keyLengths |= 1 << (len(key) & 63)
	return child
}

// Child gives the field under n that has this key, or nil.
func (n *Node) Child(key string) *Node {
	if n.keyLengths&(1<<(len(key)&63)) == 0 {
		return nil
	}
	const fasterThanMap = 12
	if len(n.Children) > fasterThanMap {
		return n.byKey[key]
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Locate sets the spans of the fields under n, whose valid, compact value starts at json[start]. It
// leaves the spans of absent fields alone, and gives the end of the value.
func (n *Node) Locate(json string, start int, spans []Span) int {
	if len(n.Children) == 0 || json[start] != '{' {
		return lex.ValueEnd(json, start)
	}
	i := start + 1
	for json[i] != '}' {
		if json[i] == ',' {
			i++
		}
		key, colon := lex.Key(json, i)
		if child := n.Child(key); child != nil {
			i = child.Locate(json, colon+1, spans)
			spans[child.Field] = Span{uint32(colon + 1), uint32(i)}
		} else {
			i = lex.ValueEnd(json, colon+1)
		}
	}
	return i + 1
}
