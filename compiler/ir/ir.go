// Package ir is the form between a checked spec and Go: for each run of steps, a block of statements over typed
// locals, with explicit failure edges. Passes simplify it, and emit prints it.
//
// An operand is a tree of model.Node, with the nodes of this package among them. Evaluating one changes nothing,
// except that it may note a failure, which the next Check acts on.
//
// Two terms come from the runtime. A span is the place of a field in the event's JSON, which the scan finds for the
// paths that the program lists. The draft collects changes to the event's fields, until a Write makes new JSON of them.
package ir

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// Function handles one event.
type Function struct {
	Body Block
	// Params are the values of the spec's locals that the function reads and another function defines. A fork or a join
	// gets them as arguments, and a stage takes them out of its event.
	Params []Param
	// TakesLines says that the event may be a line of text whose JSON is not written yet.
	TakesLines bool
	// expectsLines says that the event is always such a line, so that spans are of no use until the event is written.
	expectsLines bool
	// depth is how many conditions an event must meet to reach the function. Deeper code gets fewer spans.
	depth int
	// wishes has the paths of the incoming event that the function would read faster by spans.
	wishes []*wish
}

// Type says what kind of value a Local holds.
type Type uint8

// The types.
const (
	// Value is any JSON value.
	Value Type = iota
	Bool
	// Parts is what a Pick gives.
	Parts
	// Failure is what Suspend gives.
	Failure
)

// Local is a variable.
type Local struct {
	// Words say what it holds, for its name.
	Words []string
	Type  Type
}

// Block is statements in order.
type Block []Statement

// Statement is a pointer to one of the types below.
type Statement interface{ statement() }

type (
	// Heading starts the statements of a step.
	Heading struct {
		Pos  diag.Pos
		Text string
		// IsImplied says that the spec has no such step, so that no failure is blamed on it.
		IsImplied bool
	}

	// Let defines a Local. If Local is nil, the Value is evaluated only because it may fail. If Value is nil, an Assign
	// follows.
	Let struct {
		Local *Local
		Value model.Node
	}

	// Assign changes a Local. Only the last pass makes any.
	Assign struct {
		Local *Local
		Value model.Node
	}

	// Pick runs a parse function for some parts of its result.
	Pick struct {
		Local    *Local
		Function string
		Text     model.Node
		// Settings are the function's other arguments.
		Settings []model.Node
		Wanted   []model.Path
	}

	// Check is a failure edge: if anything has failed since the last one, the event is a dead letter.
	Check struct {
		Pos diag.Pos
		// Step says what was being done, such as "set amount".
		Step string
		// Via is copied from the Via of the spec's step.
		Via []diag.Pos
	}

	// Store gives a field of the draft a value. Normally null removes the field. With KeepsNull, null is stored, and an
	// absent value changes nothing.
	Store struct {
		Path      model.Path
		Value     model.Node
		KeepsNull bool
	}

	// Remove drops a field of the draft.
	Remove struct{ Path model.Path }

	// Clear drops all fields of the draft.
	Clear struct{}

	// Begin starts a draft of the event as it is.
	Begin struct{}

	// Write makes the draft the event. It can fail.
	Write struct{}

	// If runs one of two blocks.
	If struct {
		Test       model.Node
		Then, Else Block
	}

	// Switch runs the arm whose key is a value's text. The last arm has no key, and takes all other values.
	Switch struct {
		Subject model.Node
		Keys    []string
		Arms    []Block
	}

	// Reject makes the event a dead letter. Parts has an operand for each part of the step's template. Leave follows.
	Reject struct {
		Step  *model.Fail
		Parts []model.Node
	}

	// Leave ends the work on the current event.
	Leave struct{}

	// Unroll runs its body for each element of a list. Nothing follows it.
	Unroll struct {
		Path model.Path
		Body Block
	}

	// Effect hands the event to the runtime: to an output, or to a step that has code of its own there.
	Effect struct {
		Op plan.Op
		// Args are the values of the op's expressions, or of its Function's Params.
		Args []model.Node
		// Function is that of a fork or a join.
		Function *Function
		// Edits says that any field may be different afterwards.
		Edits bool
	}
)

func (*Heading) statement() {}
func (*Let) statement()     {}
func (*Assign) statement()  {}
func (*Pick) statement()    {}
func (*Check) statement()   {}
func (*Store) statement()   {}
func (*Remove) statement()  {}
func (*Clear) statement()   {}
func (*Begin) statement()   {}
func (*Write) statement()   {}
func (*If) statement()      {}
func (*Switch) statement()  {}
func (*Reject) statement()  {}
func (*Leave) statement()   {}
func (*Unroll) statement()  {}
func (*Effect) statement()  {}

type (
	// Ref reads a Local.
	Ref struct {
		model.Extension
		Local *Local
	}

	// Drafted reads a path of keys from the draft, where a model.Field reads the event by its span.
	Drafted struct {
		model.Extension
		Path model.Path
	}

	// Part reads a constant path of a value.
	Part struct {
		model.Extension
		Of   model.Node
		Path model.Path
	}

	// Picked reads one of the parts that a Pick has found.
	Picked struct {
		model.Extension
		Pick  *Pick
		Index int
	}

	// Narrowed is a value with only some paths if Keeps is set, and otherwise the value without those paths.
	Narrowed struct {
		model.Extension
		Of    model.Node
		Paths []model.Path
		Keeps bool
	}

	// Repaired is a value with any invalid UTF-8 replaced, as it would be after it was written to an event and read
	// back.
	Repaired struct {
		model.Extension
		Of model.Node
	}

	// Present is a value with null in place of absence.
	Present struct {
		model.Extension
		Of model.Node
	}

	// WholeEvent is a value that is to become the event. It fails unless that is a record.
	WholeEvent struct {
		model.Extension
		Of model.Node
	}

	// Computed is an argument that must be checked at run time even if it turns out constant, since the checker has
	// not seen it as one.
	Computed struct {
		model.Extension
		Of model.Node
	}

	// Suspend takes any failure so far out of the context, so that the left side of ?? can be tried alone.
	Suspend struct{ model.Extension }

	// Recovered is the value of Of, or null if anything has failed since a Suspend. It restores the failure that was
	// suspended.
	Recovered struct {
		model.Extension
		Of        model.Node
		Suspended *Local
	}

	// Lambda is an operand with statements of its own: a predicate, or an expression outside any step.
	Lambda struct {
		model.Extension
		Body   Block
		Result model.Node
	}
)
