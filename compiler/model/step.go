package model

import (
	"reflect"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Step is a pointer to one of the step types below. A step that the spec shares between pipelines
// is loaded once for each use, so its checked fields may differ.
type Step interface {
	Position() diag.Pos
	// Referrers gives the places that refer to the step, if it is shared. See At.Via.
	Referrers() []diag.Pos
}

// At is the place of a step's operator key.
type At struct {
	Pos diag.Pos
	// Via has the places that refer to a shared step, from the nearest one out to the one in a parser or pipeline.
	Via []diag.Pos
}

// Position implements Step.
func (a At) Position() diag.Pos { return a.Pos }

// Referrers implements Step.
func (a At) Referrers() []diag.Pos { return a.Via }

// Buffer is what a subscriber does when it is full.
type Buffer string

// The buffers.
const (
	BufferBlock Buffer = "block"
	BufferDrop  Buffer = "drop"
	BufferDisk  Buffer = "disk"
)

// Assignment gives a path a value.
type Assignment struct {
	Target FieldPath
	Value  *Expr
}

// Move is one entry of a rename.
type Move struct{ To, From FieldPath }

// Case is one branch of a Switch.
type Case struct {
	Key   Text
	Steps []Step
}

// Guard is what must be tested at run time before an event enters a topic: the part of the topic's
// #event that the checker could not prove.
type Guard struct {
	Topic string
	// Shape is a record with only the unproved fields; nil when everything is proved.
	Shape *Shape
}

type (
	// Invalid stands for a step that the loader refused. It may have done anything, input and output too.
	Invalid struct{ At }

	// From reads a source.
	From struct {
		At
		Source Text
	}

	// Subscribe reads topics.
	Subscribe struct {
		At
		Topics  []Text
		Buffer  Buffer
		MaxDisk int64
	}

	// Where filters.
	Where struct {
		At
		Condition *Expr
	}

	// Set assigns fields.
	Set struct {
		At
		TagPlace
		Fields []Assignment
	}

	// Select keeps Paths (the list form) or Fields (the map form).
	Select struct {
		At
		Paths  []FieldPath
		Fields []Assignment
	}

	// Replace makes a record the event.
	Replace struct {
		At
		Record *Expr
	}

	// Drop removes fields.
	Drop struct {
		At
		TagPlace
		Paths []FieldPath
	}

	// Redact replaces matches in strings.
	Redact struct {
		At
		Patterns []Text
		Fields   []FieldPath
		With     string
	}

	// Rename moves fields.
	Rename struct {
		At
		TagPlace
		Moves []Move
	}

	// Merge copies a record's fields into the event.
	Merge struct {
		At
		TagPlace
		Record *Expr
	}

	// Unroll makes one event per element.
	Unroll struct {
		At
		Path FieldPath
	}

	// Sample keeps one event, or with By one key, in Rate.
	Sample struct {
		At
		Rate int64
		By   *Expr
	}

	// Deduplicate passes Limit events per key. A zero Within has no end.
	Deduplicate struct {
		At
		Keys   []*Expr
		Within time.Duration
		// Time is nil for the clock.
		Time           *Expr
		Limit, MaxKeys int64
	}

	// Summarize folds events into groups. Each aggregate's Root is a Call of an aggregate function.
	Summarize struct {
		At
		Aggregates []Assignment
		By         []FieldPath
		Every      time.Duration
		// Time is nil for the clock, and Lateness then has no meaning.
		Time     *Expr
		Lateness time.Duration
	}

	// If branches.
	If struct {
		At
		Condition  *Expr
		Then, Else []Step
	}

	// Switch branches on a value's text.
	Switch struct {
		At
		Subject *Expr
		Cases   []*Case
		Else    []Step
	}

	// Fail makes the event a dead letter.
	Fail struct {
		At
		Reason *Template
	}

	// Fork sends a copy through steps that end in an output.
	Fork struct {
		At
		Steps []Step
	}

	// Parallel runs steps on Jobs workers; 0 means one per core.
	Parallel struct {
		At
		Steps   []Step
		Jobs    int
		RouteBy *Expr
	}

	// Publish sends to a topic.
	Publish struct {
		At
		Topic *Template
		// Otherwise is nil when the spec states none.
		Otherwise *Choice
		// Targets is checked: the declared topics that Topic can name.
		Targets []Guard
		// Fallback is checked: the topic in Otherwise, if it names one.
		Fallback *Guard
	}

	// To sends to a sink.
	To struct {
		At
		Sink Text
	}

	// LoadBalance sends each event to one of several sinks.
	LoadBalance struct {
		At
		Sinks []Text
	}
)

// SinksOf gives the sinks that a step names.
func SinksOf(step Step) []Text {
	switch step := step.(type) {
	case *To:
		return []Text{step.Sink}
	case *LoadBalance:
		return step.Sinks
	}
	return nil
}

// Operator gives the key that makes a step what it is.
func Operator(step Step) string {
	if _, ok := step.(*LoadBalance); ok {
		return "load_balance"
	}
	return strings.ToLower(reflect.TypeOf(step).Elem().Name())
}
