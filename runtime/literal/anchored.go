package literal

import (
	"cmp"
	"slices"
	"strings"
)

// Anchored finds the literals that a text starts with, or those that it ends with. It reads no more of the text than
// the longest literal. Goroutines may share it.
type Anchored struct {
	atEnd bool
	// nodes is a radix tree, read from the "anchor": the start of the text, or its end if atEnd. nodes[0] is the root.
	nodes []node
}

// node stands for the text that the labels from the root down to it spell, its own included.
type node struct {
	label string
	// branches has, for each child, the byte of its label that is nearest to the anchor. The children are consecutive
	// in nodes, from firstChild.
	branches   string
	firstChild int32
	// literal is the index of the literal that ends at this node, or -1 if none does.
	literal int32
}

// remainder is the part of a literal that the nodes above do not hold.
type remainder struct {
	text    string
	literal int32
}

// NewPrefixes prepares distinct literals, which are known by their index, for the starts of texts.
func NewPrefixes(literals []string) *Anchored { return newAnchored(literals, false) }

// NewSuffixes prepares distinct literals, which are known by their index, for the ends of texts.
func NewSuffixes(literals []string) *Anchored { return newAnchored(literals, true) }

func newAnchored(literals []string, atEnd bool) *Anchored {
	a := &Anchored{atEnd: atEnd}
	if len(literals) == 0 {
		return a
	}
	remainders := make([]remainder, len(literals))
	for i, text := range literals {
		remainders[i] = remainder{text: text, literal: int32(i)}
	}
	slices.SortFunc(remainders, func(x, y remainder) int {
		n := a.shared(x.text, y.text)
		if n == len(x.text) || n == len(y.text) {
			return cmp.Compare(len(x.text), len(y.text))
		}
		return cmp.Compare(a.byteAt(x.text, n), a.byteAt(y.text, n))
	})
	a.nodes = make([]node, 1)
	a.build(0, remainders)
	return a
}

// byteAt gives the byte that is i from the anchor.
func (a *Anchored) byteAt(text string, i int) byte {
	if a.atEnd {
		return text[len(text)-1-i]
	}
	return text[i]
}

// split gives the n bytes at the anchor, and the others.
func (a *Anchored) split(text string, n int) (near, far string) {
	if a.atEnd {
		return text[len(text)-n:], text[:len(text)-n]
	}
	return text[:n], text[n:]
}

// shared counts the bytes from the anchor in which two texts agree.
func (a *Anchored) shared(x, y string) (n int) {
	for n < min(len(x), len(y)) && a.byteAt(x, n) == a.byteAt(y, n) {
		n++
	}
	return n
}

// build makes the node at an index, and those below it, from sorted remainders.
func (a *Anchored) build(index int, remainders []remainder) {
	shared := a.shared(remainders[0].text, remainders[len(remainders)-1].text)
	n := node{literal: -1, firstChild: int32(len(a.nodes))}
	var branches []byte
	var children [][]remainder
	childStart := 0
	for i := range remainders {
		r := &remainders[i]
		n.label, r.text = a.split(r.text, shared)
		if r.text == "" {
			n.literal = r.literal
			continue
		}
		branch := a.byteAt(r.text, 0)
		if len(branches) == 0 || branch != branches[len(branches)-1] {
			branches = append(branches, branch)
			children = append(children, nil)
			childStart = i
		}
		children[len(children)-1] = remainders[childStart : i+1]
	}
	n.branches = string(branches)
	a.nodes[index] = n
	a.nodes = append(a.nodes, make([]node, len(children))...)
	for i, child := range children {
		a.build(int(n.firstChild)+i, child)
	}
}

// Find calls found with each literal that is at the text's anchor, shortest first.
func (a *Anchored) Find(text string, found func(literal int)) {
	if len(a.nodes) == 0 {
		return
	}
	n := &a.nodes[0]
	for len(text) >= len(n.label) {
		near, far := a.split(text, len(n.label))
		if near != n.label {
			return
		}
		if n.literal >= 0 {
			found(int(n.literal))
		}
		if far == "" {
			return
		}
		branch := strings.IndexByte(n.branches, a.byteAt(far, 0))
		if branch < 0 {
			return
		}
		text = far
		n = &a.nodes[int(n.firstChild)+branch]
	}
}
