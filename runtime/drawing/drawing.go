// Package drawing lays a topology out and draws it, for pipec graph and for a program's status page.
package drawing

import (
	"slices"
	"strings"
	"unicode"
)

// Kind is the section of the spec that a node comes from.
type Kind string

// The kinds. Any other is drawn as a topic.
const (
	Source   Kind = "sources"
	Pipeline Kind = "pipelines"
	Topic    Kind = "topics"
	Sink     Kind = "sinks"
)

// Node is a component.
type Node struct {
	Kind Kind
	Name string
	// Detail is a second line, in plain ASCII.
	Detail string
	Out    []Edge
	// Index is the node's position in Graph.Nodes.
	Index int
}

// ID is the component's name in a running program.
func (n *Node) ID() string { return string(n.Kind) + "." + n.Name }

// Edge leads from a node to one that it sends events to.
type Edge struct {
	To    *Node
	Label string
}

// Link adds an edge, unless there is one to that node.
func (n *Node) Link(to *Node, label string) {
	if !slices.ContainsFunc(n.Out, func(e Edge) bool { return e.To == to }) {
		n.Out = append(n.Out, Edge{To: to, Label: label})
	}
}

// Graph is the nodes of a topology. Their edges must not form a cycle.
type Graph struct {
	Name  string
	Nodes []*Node
	byID  map[string]*Node
}

// Node gives a node, which it adds if it is new.
func (g *Graph) Node(kind Kind, name string) *Node {
	node := &Node{Kind: kind, Name: name, Index: len(g.Nodes)}
	if g.byID == nil {
		g.byID = map[string]*Node{}
	}
	if g.byID[node.ID()] == nil {
		g.Nodes = append(g.Nodes, node)
		g.byID[node.ID()] = node
	}
	return g.byID[node.ID()]
}

// OneLine replaces unprintable characters with spaces, so that a text cannot break a line or control a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
