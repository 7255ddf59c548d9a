// Package sigma reads Sigma rules (specification 2.1) into a plain model. It expands every modifier,
// so that a rule is a tree of and, or and not over a few primitive tests.
package sigma

import (
	"net/netip"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Set is the rules that one step takes.
type Set struct {
	// Rules are in the order of their files' names, and then in the order within a file.
	Rules []*Rule
	// Fields holds each name that a test reads, those in Rule.Guard and Test.Other too, sorted by name.
	Fields []Field
	// Files are the files that were read, whether or not a rule was taken from them.
	Files []string
}

// Field says where in an event a name from the rules is found.
type Field struct {
	Name string
	// Paths are tried in order, and the first that the event has gives the value. A path is a list of keys.
	// One of them is the whole name as a top-level key.
	Paths [][]string
	// Wrapped are further paths, for a Windows event that lies under `winlog` or `Event`.
	Wrapped [][]string
	// Chooses is set for Channel and EventID, if a Guard selects events by them.
	Chooses bool
}

// Rule is one detection rule.
type Rule struct {
	Pos diag.Pos
	// ID, Level and Author are empty if the rule has none.
	ID, Title, Level, Author string
	Tags                     []string
	LogSource                LogSource
	// Guard chooses the events of the rule's log source. The rule matches if both Guard and Condition hold.
	// It is nil if the rule sees every event. It has no OpSelection node, and rules may share one.
	Guard      *Node
	Selections []Selection
	// Condition's leaves are all OpSelection nodes.
	Condition *Node
}

// LogSource names the kind of events that a rule is for. Any part may be empty.
type LogSource struct {
	Product, Category, Service string
}

// Selection is a named part of a rule's detection.
type Selection struct {
	Name string
	Pos  diag.Pos
	// Node's leaves are all OpTest nodes.
	Node *Node
}

// Op is the kind of a Node.
type Op uint8

// The kinds of node.
const (
	// OpAnd holds if all of its Children do. It has at least two.
	OpAnd Op = iota
	// OpOr holds if any of its Children does. It has at least two.
	OpOr
	// OpNot holds if its one child does not.
	OpNot
	// OpSelection holds if Rule.Selections[Selection] does.
	OpSelection
	// OpTest holds if its Test does.
	OpTest
)

// Node is a part of a condition or of a selection.
type Node struct {
	Op        Op
	Children  []*Node
	Selection int
	Test      *Test
}

// Kind is the kind of a Test.
type Kind uint8

// The kinds of test. Each but KindNull is false on an absent field, and holds on a list if it does on any element.
const (
	// KindPattern holds if the whole of the value's text matches Pattern. It ignores case unless Cased is set.
	KindPattern Kind = iota
	// KindRegex holds if Regex matches somewhere in the value's text.
	KindRegex
	// KindCIDR holds if the value is an address within Network.
	KindCIDR
	// KindNumber holds if the value is a number, or a number's decimal text, that compares with Number as Compare says.
	KindNumber
	// KindNull holds if the field is absent or null.
	KindNull
	// KindExists holds if the field is there, even if it is null.
	KindExists
	// KindFieldRef holds if the text of the field Other is in the value's text, at Place.
	// It ignores case unless Cased is set, and is false if either field is absent or null.
	KindFieldRef
	// KindTime holds if the value is a time whose TimePart compares with Number as Compare says.
	// The time is taken as it is written, with no change of zone.
	KindTime
)

// Test is one primitive test of one value from a rule. Kind says which of the members below it count.
type Test struct {
	// Pos is the place of the field's name, or of the keyword.
	Pos diag.Pos
	// Field is empty for a keyword, which holds if it does on any value in the event, at any depth.
	// A keyword is a KindPattern, which already has its outer wildcards, or a KindRegex.
	Field string
	Kind  Kind

	Pattern Pattern
	Cased   bool
	// Regex is in Go's syntax, with its flags in it, and compiles.
	Regex   string
	Network netip.Prefix
	Compare Comparison
	Number  float64
	// Digits is Number as decimal text if the rule has an integer, which Number may be too coarse to hold.
	Digits   string
	TimePart TimePart
	Other    string
	Place    Place
}

// Pattern is a wildcard pattern. No two Literal parts are adjacent, nor two AnyText parts, and no literal is empty.
// An empty pattern matches empty text. Literals are valid UTF-8, and have the case that the rule gave them.
type Pattern []Part

// Part is a piece of a Pattern.
type Part struct {
	Kind PartKind
	// Text is set for a Literal.
	Text string
}

// PartKind is the kind of a Part.
type PartKind uint8

// The kinds of part.
const (
	// Literal matches its Text.
	Literal PartKind = iota
	// AnyText is `*`: any characters, line breaks too, or none.
	AnyText
	// AnyChar is `?`: one character, which may take several bytes.
	AnyChar
)

// Comparison relates an event's number, on the left, to a rule's.
type Comparison uint8

// The comparisons.
const (
	Equal Comparison = iota
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// TimePart is a number that is taken from a time.
type TimePart uint8

// The parts of a time. Day is the day of the month, and Week is the ISO 8601 week.
const (
	Minute TimePart = iota
	Hour
	Day
	Week
	Month
	Year
)

// Place is where in a text another text must be.
type Place uint8

// The places.
const (
	Whole Place = iota
	Start
	End
	Anywhere
)
