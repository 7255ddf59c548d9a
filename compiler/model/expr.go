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

// HasPrefix reports whether all that a path names is surely a part of what prefix names.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// SplitKeys splits a path after its leading keys, which is as far as a span reaches.
func (p Path) SplitKeys() (keys, rest Path) {
	n := slices.IndexFunc(p, func(s Segment) bool { return s.Kind != Key })
	if n < 0 {
		return p, nil
	}
	return p[:n], p[n:]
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

// The roots: this, $meta, $raw, the # of a predicate, the name of the event's source, which only the checker reads, and
// the locals, where a path starts with a Binding's ID.
const (
	Event Root = iota
	Meta
	Raw
	Element
	SourceName
	Local
)

type (
	// Const is a constant as compact JSON text. A list or record literal of constants is one Const.
	Const struct{ JSON string }
	// Field reads a constant path (keys and indexes; it may be empty) from a root.
	Field struct {
		Root Root
		Path Path
		// Outer is how many predicates lie between an Element and its own. Only an inlined argument has any.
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
