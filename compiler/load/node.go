package load

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// node is a value of the spec, with its places. Its accessors take a nil node for an absent key.
type node struct {
	// kinds is 0 for a value that CUE could not give.
	kinds model.Kinds
	// text has a string's value, or another scalar's JSON, and the value's place.
	text model.Text
	// pos is the key's place, or an element's own.
	pos    diag.Pos
	key    string
	parent *node
	// children are a record's fields, or a list's elements.
	children []*node
	// hidden has the fields that CUE hides, since their names start with an underscore.
	hidden []*node
	// refused has the keys that the user wrote or meant, but that cannot be used.
	refused []string
	value   cue.Value
	// field is the spec's declaration of the node's key, or nil.
	field *ast.Field
}

var kindsOfCUE = map[cue.Kind]model.Kinds{
	cue.NullKind: model.Null, cue.BoolKind: model.Bool, cue.IntKind: model.Int, cue.FloatKind: model.Float,
	cue.StringKind: model.String, cue.ListKind: model.List, cue.StructKind: model.Record,
}

// read gives the tree of nodes for a CUE value, with defaults taken.
func (l *loader) read(v cue.Value, parent *node, key string) *node {
	n := l.locate(v, parent, key)
	n.value, _ = v.Default()
	switch kind := n.value.Kind(); kind {
	case cue.StringKind:
		n.kinds = model.String
		l.readString(n, v)
	case cue.NullKind, cue.BoolKind, cue.IntKind, cue.FloatKind:
		text, _ := n.value.MarshalJSON() // a concrete scalar always encodes
		n.kinds = kindsOfCUE[kind]
		n.text.Value = string(text)
	case cue.BytesKind:
	default:
		l.readChildren(n)
	}
	return n
}

// locate gives a node that has only the positions of a value and its key.
func (l *loader) locate(v cue.Value, parent *node, key string) *node {
	n := &node{key: key, parent: parent, pos: l.syntax.start}
	if parent == nil {
		n.text.Pos = n.pos
		return n
	}
	source := v.Source()
	field, _ := source.(*ast.Field)
	if field == nil && parent.kinds == model.Record {
		field = l.syntax.declarations[n.path()]
	}
	n.field = field
	switch {
	case source != nil && field == nil && source.Pos().IsValid():
		n.text.Pos = l.syntax.extent(source)
	case source == ast.Node(field) && field.Value.Pos().IsValid():
		n.text.Pos = l.syntax.extent(field.Value)
	case v.Pos().IsValid():
		n.text.Pos = l.syntax.pos(v.Pos())
	default:
		n.text.Pos = parent.pos
	}
	n.pos = n.text.Pos
	if field != nil && field.Label.Pos().IsValid() {
		n.pos = l.syntax.extent(field.Label)
	}
	return n
}

// readString finds the literal behind a string, also through references.
func (l *loader) readString(n *node, v cue.Value) {
	n.text.Value, _ = n.value.String()
	literal := l.literalAt(n.text.Pos, n.text.Value)
	if literal == nil {
		literal = l.literalAt(l.locate(cue.Dereference(v), n.parent, n.key).text.Pos, n.text.Value)
	}
	if literal == nil {
		literal = l.syntax.lets[n.text.Value]
	}
	if literal != nil {
		n.text.Offsets = l.syntax.offsets(literal, len(n.text.Value))
	}
}

func (l *loader) literalAt(pos diag.Pos, text string) *ast.BasicLit {
	pos.Length = 0
	literal := l.syntax.literals[pos]
	if literal != nil && len(literal.Value) > len(text) {
		return literal
	}
	return nil
}

func (l *loader) readChildren(n *node) {
	// Fields also takes a record or a list that has a mistake further inside.
	n.kinds = kindsOfCUE[n.value.Kind()]
	fields, err := n.value.Fields(cue.Hidden(true))
	if n.kinds == model.List {
		elements, listErr := n.value.List()
		fields = &elements
		err = listErr
	}
	if err != nil {
		n.kinds = 0
		return
	}
	for fields.Next() {
		switch selector := fields.Selector(); selector.LabelType() {
		case cue.IndexLabel:
			n.kinds = model.List
			n.children = append(n.children, l.read(fields.Value(), n, selector.String()))
		case cue.StringLabel:
			n.kinds = model.Record
			n.children = append(n.children, l.read(fields.Value(), n, selector.Unquoted()))
		case cue.HiddenLabel:
			n.hidden = append(n.hidden, l.locate(fields.Value(), n, selector.String()))
		}
	}
	if n.value.Kind() == cue.BottomKind && !slices.ContainsFunc(n.children, func(child *node) bool { return child.value.Err() != nil }) {
		n.kinds = 0
		n.children = nil
	}
}

// hasValue reports whether CUE gave the node a JSON value. If not, it adds a diagnostic that says why.
func (l *loader) hasValue(n *node) bool {
	switch {
	case n.kinds != 0:
		return true
	case n.value.Err() != nil:
		l.faults++
		l.reportCUE(n.value.Err(), diag.Schema, n.pos)
	case n.value.Kind() == cue.BytesKind:
		l.refuse(n.text.Pos, "%s is in single quotes, which make bytes in CUE", n.path()).Help = "use double quotes"
	default:
		l.refuse(n.text.Pos, "%s has no single value: it is %s", n.path(), brief(n.value)).Help =
			"give it a value or a default (*value | …); one with a @tag gets it from -t key=value"
	}
	return false
}

// path names the node in a message.
func (n *node) path() string {
	switch {
	case n.parent == nil:
		return "the spec"
	case n.parent.parent == nil:
		return n.key
	case n.parent.kinds == model.List:
		return n.parent.path() + "[" + n.key + "]"
	}
	return n.parent.path() + "." + n.key
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) get(key string) *node {
	for _, child := range n.all() {
		if child.key == key {
			return child
		}
	}
	return nil
}

// states reports whether the user gave a key, even if wrongly. So get may still give nil for that key.
func (n *node) states(key string) bool {
	return n != nil && (n.get(key) != nil || slices.Contains(n.refused, key))
}

func (n *node) string() string { return cmp.Or(n, &node{}).text.Value }

func (n *node) isTrue() bool { return n.string() == "true" }

func (n *node) int() int64 {
	number, _ := strconv.ParseInt(n.string(), 10, 64) // accept has seen it
	return number
}

func (n *node) texts() (texts []model.Text) {
	for _, child := range n.all() {
		texts = append(texts, child.text)
	}
	return texts
}

func (n *node) optionalText() *model.Text {
	if n == nil {
		return nil
	}
	return &n.text
}

func (n *node) choice() *model.Choice {
	if n == nil {
		return nil
	}
	return &model.Choice{Text: n.text, Discard: n.kinds == model.Null}
}

// json gives the value as compact JSON.
func (n *node) json() string {
	parts := make([]string, len(n.children))
	for i, child := range n.children {
		parts[i] = child.json()
		if n.kinds == model.Record {
			parts[i] = types.Quote(child.key) + ":" + parts[i]
		}
	}
	switch n.kinds {
	case model.String:
		return types.Quote(n.text.Value)
	case model.List:
		return "[" + strings.Join(parts, ",") + "]"
	case model.Record:
		return "{" + strings.Join(parts, ",") + "}"
	}
	return n.text.Value
}
