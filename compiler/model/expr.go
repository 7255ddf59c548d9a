package model

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Expr is an expression. For a CUE number, a boolean or {value: …} the loader sets Root to a Const,
// and Source holds its JSON text.
type Expr struct {
	Source Text
	// Root is checked.
	Root Node
	// Calls is checked: the functions of the spec that are inlined in Root, in the order of their calls.
	Calls []string
}

// Template is text with expressions in braces. {{ and }} are literal braces.
type Template struct {
	Source Text
	// Env is set, and Source is empty, when the whole text comes from the environment.
	Env *ConfigEnv
	// Parts is checked.
	Parts []TemplatePart
}

// HasExpr reports whether a checked template's text depends on the event.
func (t *Template) HasExpr() bool {
	return slices.ContainsFunc(t.Parts, func(part TemplatePart) bool { return part.Expr != nil })
}

// TemplatePart is literal text, or an expression when Expr is not nil.
type TemplatePart struct {
	Text string
	Expr *Expr
}

// FieldPath is a path that a step or a rule names.
type FieldPath struct {
	Source Text
	// Path is checked. It is never empty and starts with a key. Only the paths of rules (Index), drop
	// (Index, Every), select's list form and redact (Every) hold other segments than keys.
	Path Path
}

// Path leads into a value.
type Path []Segment

// Keys gives the keys of a path that has no other segments.
func (p Path) Keys() []string {
	keys := make([]string, len(p))
	for i, segment := range p {
		keys[i] = segment.Key
	}
	return keys
}

// HasPrefix reports whether p is prefix, or leads to a part of what prefix leads to.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// SplitKeys splits a path before its first index or [*]. The scanner can locate only the part that consists of keys.
func (p Path) SplitKeys() (keys, rest Path) {
	n := slices.IndexFunc(p, func(s Segment) bool { return s.Kind != Key })
	if n < 0 {
		return p, nil
	}
	return p[:n], p[n:]
}

// LeadingKeys gives the path up to its first index or [*].
func (p Path) LeadingKeys() Path {
	keys, _ := p.SplitKeys()
	return keys
}

// PathOfKeys gives the path that has these keys.
func PathOfKeys(keys []string) (path Path) {
	for _, key := range keys {
		path = append(path, Segment{Key: key})
	}
	return path
}

// SegmentKind says what a Segment selects.
type SegmentKind uint8

// The segment kinds: .name, [3] and [*].
const (
	Key SegmentKind = iota
	Index
	Every
)

// Segment is one step of a Path.
type Segment struct {
	Kind  SegmentKind
	Key   string
	Index int
}

// Node is a checked expression.
type Node interface{ node() }

// Root is where a Field starts.
type Root uint8

// The roots.
const (
	// Event is `this`.
	Event Root = iota
	// Meta is $meta.
	Meta
	// Raw is $raw.
	Raw
	// Element is the # of a predicate.
	Element
	// SourceName is the name of the event's source. A spec cannot spell it: the checker uses it to choose a time zone.
	SourceName
	// Local is the record of all locals. A path from it starts with a Binding's ID.
	Local
)

type (
	// Const is a constant as compact JSON text. A list or record literal of constants is one Const.
	Const struct{ JSON string }
	// Field reads a constant path (keys and indexes; it may be empty) from a root.
	Field struct {
		Root Root
		Path Path
		// Outer says whose # an Element is: 0 for the innermost predicate, 1 for the one around that, and so on.
		// It is above 0 only in an argument that has been inlined into a function's body.
		Outer int
	}
	// Member reads a computed key or index, or a constant one from a computed value.
	Member struct{ Of, Key Node }
	// Unary is "not" or "-".
	Unary struct {
		Op string
		X  Node
	}
	// Binary has one of: and or == != < <= > >= + - * / % ** in contains startsWith endsWith matches ??
	// Other spellings are rewritten to these; `a not in b` is a Unary around `a in b`.
	Binary struct {
		Op          string
		Left, Right Node
		Pos         diag.Pos
		// Order lists the values of an @ordered() operand, as JSON text, for < <= > >=.
		Order []string
	}
	// Conditional is `If ? Then : Else`.
	Conditional struct{ If, Then, Else Node }
	// Call calls a row of the function table; x.f(y) is already f(x, y).
	Call struct {
		Name string
		Args []Node
		// Order lists the values of an @ordered() argument, as JSON text, for min and max.
		Order []string
	}
	// Predicate is an argument that is evaluated once per element.
	Predicate struct{ Body Node }
	// ListOf is a list literal.
	ListOf struct{ Elements []Node }
	// RecordOf is a record literal with distinct, constant keys.
	RecordOf struct {
		Keys   []string
		Values []Node
	}
)

func (Const) node()       {}
func (Field) node()       {}
func (Member) node()      {}
func (Unary) node()       {}
func (Binary) node()      {}
func (Conditional) node() {}
func (Call) node()        {}
func (Predicate) node()   {}
func (ListOf) node()      {}
func (RecordOf) node()    {}

// Extension is embedded by the nodes that later phases add.
type Extension struct{}

func (Extension) node() {}

// TextOf gives the text of a constant string.
func TextOf(node Node) (text string, isText bool) {
	literal, _ := node.(Const)
	if !strings.HasPrefix(literal.JSON, `"`) {
		return "", false
	}
	err := json.Unmarshal([]byte(literal.JSON), &text)
	return text, err == nil
}
