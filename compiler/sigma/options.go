package sigma

import "github.com/pipec-dev/pipec/compiler/diag"

// Options say which rules a step takes.
type Options struct {
	// Dir is the directory that relative globs start from.
	Dir   string
	Globs []Setting
	// LogSource takes only the rules that have each part that it names. It also says what the events are:
	// a category or a service that it names is not tested by any Guard.
	LogSource    LogSource
	LogSourcePos diag.Pos
	// MinLevel leaves out the rules of lower levels, but not those without a level. Its Text may be empty.
	MinLevel Setting
	// Exclude holds the ids of rules to leave out.
	Exclude []Setting
}

// Setting is a text from the spec, with its place there.
type Setting struct {
	Text string
	Pos  diag.Pos
}
