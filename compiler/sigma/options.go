package sigma

import "github.com/pipec-dev/pipec/compiler/diag"

// Options say which rules a step takes. Load(Options) (*Set, diag.List) reads them.
type Options struct {
	// Dir is the directory that relative globs start from.
	Dir   string
	Globs []Setting
	// LogSource takes only the rules for it, which then have no Guard. Its zero value takes all rules.
	LogSource    LogSource
	LogSourcePos diag.Pos
	// MinLevel leaves out the rules of lower levels. Its Text may be empty.
	MinLevel Setting
	// Exclude holds the ids of rules to leave out.
	Exclude []Setting
}

// Setting is a text from the spec, with its place there.
type Setting struct {
	Text string
	Pos  diag.Pos
}
