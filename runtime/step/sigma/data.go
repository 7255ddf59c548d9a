// Package sigma matches events against Sigma rules, which it takes as data.
//
// Evaluating thousands of rules one by one would be too slow, so the package works in these terms:
//
//   - A guard is the condition that a rule's log source puts on events. The rules with one guard form a group.
//   - A leaf is a test of one field against literals, such as `Image|endswith`. A check is any other test.
//   - A column is all the literals that a group's leaves have for one field. They are searched for at once.
//   - A needle is one literal of a column. Finding it marks the leaves that list it as true.
//   - A rule's triggers are leaves of which at least one must be true for the rule to hold. The rule is evaluated only
//     if one of them is marked.
package sigma

import "net/netip"

// Entry is one line of the text that MustLoad takes, as JSON. One member is set. Fields, guards and rules are each
// numbered in the order of their lines, and a line refers only to earlier ones.
type Entry struct {
	Field *Field `json:"field,omitzero"`
	// Guard chooses the events that some rules see.
	Guard *Node `json:"guard,omitzero"`
	Rule  *Rule `json:"rule,omitzero"`
}

// Field says where the values of a name are. With neither Paths nor Given, they are all the values in the event.
type Field struct {
	Name string `json:"name"`
	// Paths are tried in order, and the first that the event has counts.
	Paths [][]string `json:"paths,omitzero"`
	// Wrapped are tried after Paths, but only in an event that has one of the Wrappers.
	Wrapped [][]string `json:"wrapped,omitzero"`
	// Chooses says that guards test the field, as they do Channel. Their rules skip an event without it.
	Chooses bool `json:"chooses,omitzero"`
	// Given is the index of the value among those that are given to Match.
	Given *int `json:"given,omitzero"`
}

// Wrappers are the top-level keys under which shippers put a whole Windows event.
var Wrappers = []string{"winlog", "Event"}

// Rule holds for an event if its guard and its condition do.
type Rule struct {
	Guard      int    `json:"guard"`
	Selections []Node `json:"selections"`
	Condition  Node   `json:"condition"`
}

// Op is the kind of a Node.
type Op string

// These join other nodes.
const (
	// And holds if all of Of do, and so if there are none.
	And Op = "and"
	// Or holds if any of Of does.
	Or Op = "or"
	// Not holds if the one node in Of does not.
	Not Op = "not"
	// Selection holds if the rule's selection at Index does.
	Selection Op = "selection"
)

// These are the leaves, which are searched for together. Each holds if a value of the field, after Fold, has one of Texts.
const (
	Equals   Op = "equals"
	Starts   Op = "starts"
	Ends     Op = "ends"
	Contains Op = "contains"
	// Counts compares numbers, as floats.
	Counts Op = "counts"
)

// These are the checks, which are made one at a time. All but Null and Exists hold if they do for a value of the field.
const (
	// Wildcards holds if the whole value matches Check.Parts.
	Wildcards Op = "wildcards"
	// Regex holds if the expression Check.Text matches within the value.
	Regex Op = "regex"
	// Network holds for an address in Check.Network.
	Network Op = "network"
	// Number holds if comparing the value with the number Check.Text gives one of Check.Orders.
	Number Op = "number"
	// Time is Number for the Check.Unit of a time.
	Time Op = "time"
	// Reference holds if the value has a value of the field Check.Other at Check.Place.
	Reference Op = "reference"
	// Null holds if the field is absent or null.
	Null Op = "null"
	// Exists holds if the field is there, even as null.
	Exists Op = "exists"
)

// Node is a part of a condition.
type Node struct {
	Op Op     `json:"op"`
	Of []Node `json:"of,omitzero"`
	// Index is that of the field, or for Selection that of the selection.
	Index int      `json:"index,omitzero"`
	Texts []string `json:"texts,omitzero"`
	Check *Check   `json:"check,omitzero"`
}

// Check has the operands of a check.
type Check struct {
	Text string `json:"text,omitzero"`
	// Parts are what lies between a pattern's stars. Each is literals, with any one character between two of them.
	Parts [][]string `json:"parts,omitzero"`
	// Cased says that Wildcards or Reference compare the values as they are, and not after Fold.
	Cased   bool         `json:"cased,omitzero"`
	Network netip.Prefix `json:"network,omitzero"`
	// Orders has -1 for less, 0 for equal and 1 for greater.
	Orders []int `json:"orders,omitzero"`
	Unit   Unit  `json:"unit,omitzero"`
	Other  int   `json:"other,omitzero"`
	// Place is Equals, Starts, Ends or Contains.
	Place Op `json:"place,omitzero"`
}

// Unit is a part of a time.
type Unit string

// The units. Day is that of the month, and Week is ISO 8601's.
const (
	Minute Unit = "minute"
	Hour   Unit = "hour"
	Day    Unit = "day"
	Week   Unit = "week"
	Month  Unit = "month"
	Year   Unit = "year"
)

// IsLeaf reports whether nodes of this kind have Texts.
func (op Op) IsLeaf() bool {
	return op == Equals || op == Starts || op == Ends || op == Contains || op == Counts
}
