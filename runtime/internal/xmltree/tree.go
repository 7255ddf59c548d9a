// Package xmltree reads an XML document, or a Windows event, and writes it as JSON. It takes time in proportion to
// the text, expands no entity but XML's own, and reads nothing else that the text names.
package xmltree

import (
	"errors"
	"slices"
)

// The ways in which a text can fail. None quotes the text.
var (
	errNoElement      = errors.New("the text does not start with an XML element")
	errAfterRoot      = errors.New("there is more after the root element")
	errCutOff         = errors.New("the text ends before the XML does")
	errTag            = errors.New("a tag is malformed")
	errEndTag         = errors.New("an end tag does not match its start tag")
	errRepeat         = errors.New("an element has an attribute twice")
	errReference      = errors.New("an & starts neither a character reference nor one of lt, gt, amp, apos and quot")
	errTooDeep        = errors.New("the nesting is deeper than limits.depth")
	errTooMany        = errors.New("there are more than a million elements and attributes")
	errNoWindowsEvent = errors.New("the XML is not an Event with a System element")
)

// mostNodes bounds the memory that a document of very short elements takes.
const mostNodes = 1 << 20

// id is a node's index in its Tree.
type id int32

// document is the node above the root element. As it is nobody's child or sibling, it also stands for none.
const (
	document id = 0
	none     id = 0
)

// node is an element or an attribute.
type node struct {
	key, text string
	// child is the first child. Attributes come before elements.
	child, next id
	// twin is the next sibling with the same key, and isRepeat says that an earlier one has it. link sets both.
	twin     id
	isRepeat bool
	// isAttribute says that the key is written with an @ before it.
	isAttribute bool
	// isRecord writes the node as a record even if it has no children. isListed writes it in a list even if it has no twin.
	isRecord, isListed bool
}

// Tree is the document that was last read. It serves one goroutine, and after a few documents allocates nothing.
type Tree struct {
	nodes []node
	// pieces has the text so far of the elements that are open.
	pieces []string
	// scratch has the texts that are no slice of the input.
	scratch  *[]byte
	maxDepth int
	// latest is link's table of the last child with each key.
	latest map[label]id
}

// label is what makes siblings twins.
type label struct {
	key         string
	isAttribute bool
}

// mostNodesKept keeps one very large document from holding its memory for ever.
const mostNodesKept = 4096

// Forget lets go of the text that was read.
func (t *Tree) Forget() {
	if cap(t.nodes) > mostNodesKept || cap(t.pieces) > mostNodesKept {
		*t = Tree{}
		return
	}
	clear(t.nodes)
	clear(t.pieces)
	t.nodes = t.nodes[:0]
	t.pieces = t.pieces[:0]
	t.scratch = nil
}

// add makes a node the next child of parent, whose last child so far is previous.
func (t *Tree) add(parent, previous id, key string) id {
	added := id(len(t.nodes))
	t.nodes = slices.Grow(t.nodes, 1)[:added+1] // Forget has left it zero
	t.nodes[added].key = key
	if previous == none {
		t.nodes[parent].child = added
	} else {
		t.nodes[previous].next = added
	}
	return added
}

// link chains the children that have the same key, and reports whether there are any.
func (t *Tree) link(parent id) (hasTwins bool) {
	// Comparing a few children in pairs is quicker than hashing them.
	const few = 48
	var earlier [few]id
	count := 0
	for i := t.nodes[parent].child; i != none; i = t.nodes[i].next {
		if count == few {
			return t.linkMany(parent)
		}
		n := &t.nodes[i]
		for _, j := range slices.Backward(earlier[:count]) {
			other := &t.nodes[j]
			if other.key == n.key && other.isAttribute == n.isAttribute {
				other.twin = i
				n.isRepeat = true
				hasTwins = true
				break
			}
		}
		earlier[count] = i
		count++
	}
	return hasTwins
}

func (t *Tree) linkMany(parent id) (hasTwins bool) {
	if t.latest == nil {
		t.latest = map[label]id{}
	}
	for i := t.nodes[parent].child; i != none; i = t.nodes[i].next {
		n := &t.nodes[i]
		previous, isRepeat := t.latest[label{n.key, n.isAttribute}]
		if isRepeat {
			t.nodes[previous].twin = i
			n.isRepeat = true
			hasTwins = true
		}
		t.latest[label{n.key, n.isAttribute}] = i
	}
	// Clearing takes as long as the map is large, which each small element after a huge one would pay.
	if len(t.latest) > mostNodesKept {
		t.latest = nil
	}
	clear(t.latest)
	return hasTwins
}
