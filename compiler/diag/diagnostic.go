// Package diag holds the one diagnostic type that every compiler phase reports, and renders it.
package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Pos is a place in a user's file. Line and Column count from 1; Column counts bytes.
type Pos struct {
	File         string
	Line, Column int
	// Length is how many bytes the caret covers; 0 means one.
	Length int
	// Owner names the component that the place belongs to, if a CUE comprehension has made several from the same text.
	// List.Sorted moves the name into the message.
	Owner Owner
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Compare orders places as they stand in the files.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line, p.Column-other.Column)
}

// Severity says whether a diagnostic fails the build.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Code names a kind of mistake. `pipec explain CODE` has a page for each.
type Code string

// The codes.
const (
	Syntax          Code = "syntax"
	Schema          Code = "schema"
	UnknownName     Code = "unknown-name"
	PullSourceType  Code = "pull-source-type"
	UnknownField    Code = "unknown-field"
	TypeMismatch    Code = "type-mismatch"
	NeverMatches    Code = "never-matches"
	UnreachableRule Code = "unreachable-rule"
	Unordered       Code = "unordered"
	Cycle           Code = "cycle"
	NoPublisher     Code = "no-publisher"
	NoSubscriber    Code = "no-subscriber"
	NotExhaustive   Code = "not-exhaustive"
	BadPipeline     Code = "bad-pipeline"
	RouteBySource   Code = "route-by-source"
	SplitState      Code = "split-state"
	SplitTopic      Code = "split-topic"
	LiteralSecret   Code = "literal-secret"
	OpenListener    Code = "open-listener"
	Unused          Code = "unused"
)

// Diagnostic is one finding about a spec.
type Diagnostic struct {
	Severity Severity
	Code     Code
	Pos      Pos
	Message  string
	// Help shows the fix. It may have several lines.
	Help string
	// Fix makes the change that Help suggests first. It is nil where that needs a person's choice.
	Fix   Fix
	Notes []Note
}

// Note points at another place that explains a diagnostic.
type Note struct {
	Pos     Pos
	Message string
}

// List collects the diagnostics of a run.
type List []Diagnostic

// Errorf adds an error. The result is for setting Help and Notes, and is valid until the next addition.
func (l *List) Errorf(code Code, pos Pos, format string, args ...any) *Diagnostic {
	*l = append(*l, Diagnostic{Severity: Error, Code: code, Pos: pos, Message: fmt.Sprintf(format, args...)})
	return &(*l)[len(*l)-1]
}

// Warnf is Errorf for a warning.
func (l *List) Warnf(code Code, pos Pos, format string, args ...any) *Diagnostic {
	warning := l.Errorf(code, pos, format, args...)
	warning.Severity = Warning
	return warning
}

// HasErrors reports whether the spec must be refused.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}
