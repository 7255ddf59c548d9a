package multiline

import "github.com/pipec-dev/pipec/runtime/format"

// Rule says which lines belong together.
type Rule interface {
	// Next takes the State that it gave for the line before, or 0 for a stream's first. The State of a line that does
	// not continue must not depend on what came before it.
	Next(state State, line string) (next State, continues bool)
}

// State is what a Rule remembers of a record.
type State uint8

// Matcher is a regular expression.
type Matcher interface {
	MatchString(text string) bool
}

// Start is the Rule by which a record runs up to the next line that matches.
type Start struct{ Pattern Matcher }

// Next implements Rule.
func (r Start) Next(_ State, line string) (State, bool) { return 0, !r.Pattern.MatchString(line) }

// Continues is the Rule by which a line that matches belongs to the one before. A blank line does not end a record.
type Continues struct{ Pattern Matcher }

// Next implements Rule.
func (r Continues) Next(_ State, line string) (State, bool) {
	return 0, r.Pattern.MatchString(line) || format.IsBlank(line)
}
