package xmltree

import (
	"github.com/pipec-dev/pipec/runtime/lex"
)

const textKey = "#text"

// AppendJSON appends the document as a record.
func (t *Tree) AppendJSON(dst []byte) ([]byte, error) { return t.appendRecord(dst, document, 1) }

// AppendAt appends the JSON that the document's record has at a path, and nothing if it has none. If that is a
// string, it appends nothing and gives the text instead, with isText set.
func (t *Tree) AppendAt(dst []byte, path []string) (_ []byte, text string, isText bool, err error) {
	parent, found := document, none
	for i, key := range path {
		if i > 0 && t.isList(found) {
			return dst, "", false, nil
		}
		found = t.field(parent, key)
		if found == none {
			return dst, "", false, nil
		}
		parent = found
	}
	if !t.isList(found) && t.isText(found) {
		return dst, t.nodes[found].text, true, nil
	}
	dst, err = t.appendField(dst, found, len(path)+1)
	return dst, "", false, err
}

// field gives the first child that is written under a key, and chains its twins.
func (t *Tree) field(parent id, key string) id {
	if t.isText(parent) {
		return none
	}
	t.addText(parent)
	first, last := none, none
	for i := t.nodes[parent].child; i != none; i = t.nodes[i].next {
		n := &t.nodes[i]
		if !n.hasKey(key) {
			continue
		}
		if first == none {
			first = i
		} else {
			t.nodes[last].twin = i
		}
		last = i
	}
	return first
}

func (n *node) hasKey(key string) bool {
	if n.isAttribute {
		return key != "" && key[0] == '@' && key[1:] == n.key
	}
	return key == n.key
}

func (t *Tree) isText(i id) bool { return t.nodes[i].child == none && !t.nodes[i].isRecord }

func (t *Tree) isList(i id) bool { return t.nodes[i].twin != none || t.nodes[i].isListed }

// addText turns the text of a node that is written as a record into its last child.
func (t *Tree) addText(parent id) {
	text := t.nodes[parent].text
	if isBlank(text) {
		return
	}
	last := none
	for i := t.nodes[parent].child; i != none; i = t.nodes[i].next {
		last = i
	}
	added := t.add(parent, last, textKey)
	t.nodes[added].text = text
	t.nodes[parent].text = ""
}

// appendRecord appends a node's children. depth is the level of nesting that the record has in the JSON.
func (t *Tree) appendRecord(dst []byte, parent id, depth int) (_ []byte, err error) {
	if depth > t.maxDepth {
		return dst, errTooDeep
	}
	t.addText(parent)
	t.link(parent)
	dst = append(dst, '{')
	for i := t.nodes[parent].child; i != none && err == nil; i = t.nodes[i].next {
		n := &t.nodes[i]
		if n.isRepeat {
			continue
		}
		dst = lex.Separate(dst)
		if n.isAttribute {
			// A name has nothing to escape.
			dst = append(dst, `"@`...)
			dst = append(dst, n.key...)
			dst = append(dst, '"')
		} else {
			dst = lex.AppendQuoted(dst, n.key)
		}
		dst = append(dst, ':')
		dst, err = t.appendField(dst, i, depth+1)
	}
	return append(dst, '}'), err
}

// appendField appends a node, or the list of it and its twins.
func (t *Tree) appendField(dst []byte, first id, depth int) (_ []byte, err error) {
	if !t.isList(first) {
		return t.appendNode(dst, first, depth)
	}
	if depth > t.maxDepth {
		return dst, errTooDeep
	}
	dst = append(dst, '[')
	for i := first; i != none && err == nil; i = t.nodes[i].twin {
		dst, err = t.appendNode(lex.Separate(dst), i, depth+1)
	}
	return append(dst, ']'), err
}

func (t *Tree) appendNode(dst []byte, i id, depth int) ([]byte, error) {
	if t.isText(i) {
		return lex.AppendQuoted(dst, t.nodes[i].text), nil
	}
	return t.appendRecord(dst, i, depth)
}
