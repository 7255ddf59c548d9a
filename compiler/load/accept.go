package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// refuse reports a breach of the schema.
func (l *loader) refuse(pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	l.faults++
	return l.diags.Errorf(diag.Schema, pos, format, args...)
}

// accept checks a node against a type of the schema, and reports whether the node can be used. It removes the faulty
// parts of a list or a record, so that later code can trust what is left, and it fills in defaults.
func (l *loader) accept(n *node, t *catalog.Type) bool {
	hasValue := l.hasValue(n)
	if !hasValue {
		return false
	}
	if t.Lone && n.kinds != model.List {
		element := *n
		isUsable := l.accept(&element, t.Element)
		if !isUsable {
			return false
		}
		n.kinds = model.List
		n.children = []*node{&element}
		return true
	}
	usable, decided := l.acceptForm(n, t)
	if decided {
		return usable
	}
	isOfKind := l.acceptKind(n, t)
	switch {
	case !isOfKind:
		return false
	case n.kinds == model.List:
		return l.acceptList(n, t)
	case n.kinds == model.Record:
		l.acceptRecord(n, t)
		if t.Name == "SASL" {
			l.checkSASL(n)
		}
		if t.Name == "Auth" {
			l.checkAuth(n)
		}
		return true
	}
	return n.kinds == model.Null || l.acceptScalar(n, t)
}

func (l *loader) acceptKind(n *node, t *catalog.Type) bool {
	if n.kinds&t.Kinds != 0 {
		return true
	}
	mistake := l.refuse(n.text.Pos, "%s must be %s, but it is %s", n.path(), t.Describe(), describe(n.kinds))
	_, notNumber := strconv.Atoi(n.text.Value)
	switch {
	case t.Kinds&model.List != 0 && t.Element.Kinds&n.kinds != 0:
		mistake.Help = "put it in brackets: [" + brief(n.json()) + "]"
	case t.Kinds&model.String != 0 && n.kinds&(model.Number|model.Bool) != 0 && t.Form != catalog.Duration:
		mistake.Help = fmt.Sprintf("put it in quotes: %q", n.text.Value)
		if n.key == "listen" {
			mistake.Help = fmt.Sprintf("write %q", ":"+n.text.Value)
		}
	case n.kinds == model.String && (t.Kinds&model.Int != 0 && notNumber == nil || t.Kinds == model.Bool):
		mistake.Help = "write it without quotes"
	case n.kinds == model.List && strings.Contains(n.path(), "].map."):
		mistake.Help = `write a list as an expression, in quotes: "[{name: 'a', type_id: 1}, {name: field, type_id: 2}]"` +
			"\nor as a constant: {value: [...]}; one value or struct alone makes a list of one"
	case t.Form == catalog.Size || t.Form == catalog.Duration || t.Form == catalog.Expr:
		mistake.Help = t.Doc
	case t.Keys != nil && t.Kinds == model.Record:
		mistake.Help = "its keys are " + strings.Join(t.KeyNames(), ", ")
	}
	return false
}

func describe(kinds model.Kinds) string {
	return strings.Replace(types.Describe(kinds), "a record", "a struct", 1)
}

func (l *loader) acceptList(n *node, t *catalog.Type) bool {
	if t.NonEmpty && len(n.children) == 0 {
		l.refuse(n.text.Pos, "%s must not be empty", n.path())
		return false
	}
	n.children = slices.DeleteFunc(n.children, func(element *node) bool { return !l.accept(element, t.Element) })
	return !t.NonEmpty || len(n.children) > 0
}

func (l *loader) acceptRecord(n *node, t *catalog.Type) {
	if t.PathKeys {
		l.refuseHidden(n.hidden)
	}
	var unknown []*node
	n.children = slices.DeleteFunc(n.children, func(child *node) bool {
		usable := false
		switch key := t.Key(child.key); {
		case key != nil:
			usable = l.accept(child, key.Type)
		case t.Rest != nil:
			usable = l.accept(child, t.Rest)
		default:
			unknown = append(unknown, child)
		}
		if !usable {
			n.refused = append(n.refused, child.key)
		}
		return !usable
	})
	for _, child := range unknown {
		l.refuseKey(child, t.KeyNames())
	}
	for _, key := range t.Keys {
		switch {
		case n.get(key.Name) != nil:
		case key.Default != "":
			n.children = append(n.children, defaultNode(n, key))
		case key.Required && !n.states(key.Name):
			l.refuse(n.pos, "%s needs the key %q", n.path(), key.Name).Help = fmt.Sprintf("add %s, which is %s. %s", key.Name, key.Type.Describe(), key.Doc)
		}
	}
}

func (l *loader) refuseKey(n *node, known []string) {
	mistake := l.refuse(n.pos, "%s cannot have the key %q", n.parent.path(), n.key)
	mistake.Help = "the keys are " + strings.Join(known, ", ")
	nearest, isNear := diag.Nearest(n.key, known)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
		mistake.Fix = n.keyFix(nearest)
		n.parent.refused = append(n.parent.refused, nearest)
	} else if n.key == "event" && slices.Contains(known, "discard") {
		mistake.Help = "a topic's type is a definition: write #event"
		mistake.Fix = n.keyFix("#event")
	}
}

// refuseHidden reports the keys in a map of event fields that start with an underscore and have no quotes, since CUE
// silently leaves those out. A key that the spec refers to elsewhere is taken for a deliberate hidden field, except
// for Zeek's _path.
func (l *loader) refuseHidden(hidden []*node) {
	for _, n := range hidden {
		if n.key == "_path" || !l.syntax.referenced[n.key] {
			l.refuse(n.pos, "CUE hides %s, because it starts with an underscore", n.key).Help = fmt.Sprintf("quote it: %q", n.key)
		}
	}
}

func defaultNode(parent *node, key *catalog.Key) *node {
	text, _ := types.Unquote(catalog.JSON(key.Default))
	kinds := key.Type.Kinds
	if key.Type.Form == catalog.Setting {
		kinds = model.String // a default is never an {env}
	}
	return &node{kinds: kinds, text: model.Text{Value: text, Pos: parent.pos}, pos: parent.pos, key: key.Name, parent: parent}
}

func (l *loader) acceptScalar(n *node, t *catalog.Type) bool {
	if t.Enum != nil {
		return l.acceptChoice(n, t.Choices())
	}
	_, err := strconv.ParseInt(n.text.Value, 10, 64)
	if n.kinds == model.Int && err != nil {
		l.refuse(n.text.Pos, "%s is too large", n.path())
		return false
	}
	for _, bound := range t.Bounds {
		if !types.Within(n.json(), bound) {
			wording := map[string]string{">=": "must be at least " + bound.Operand, "<=": "must be at most " + bound.Operand, "!=": "must not be empty"}
			l.refuse(n.text.Pos, "%s %s", n.path(), wording[bound.Op])
			return false
		}
	}
	return true
}

// keyFix gives the fix that renames the node's key. It is nil if the key is computed or quoted, or if the new key is taken.
func (n *node) keyFix(key string) diag.Fix {
	if n.pos == n.text.Pos || n.pos.Length != len(n.key) || n.parent.states(key) {
		return nil
	}
	return diag.Replacing(n.pos, key)
}

func (l *loader) acceptChoice(n *node, choices []string) bool {
	if n.kinds&(model.String|model.Int) != 0 && slices.Contains(choices, n.text.Value) {
		return true
	}
	mistake := l.refuse(n.text.Pos, "%s cannot be %s", n.path(), brief(n.json()))
	mistake.Help = "write one of " + strings.Join(choices, ", ")
	nearest, isNear := diag.Nearest(n.text.Value, choices)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?\n%s", nearest, mistake.Help)
		mistake.Fix = n.text.FixTo(nearest)
	}
	return false
}
