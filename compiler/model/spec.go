// Package model is a spec as plain Go values with positions. The loader builds it, the checker completes it, and the
// planner reads it. A comment that calls a field "checked" means that the checker fills that field in, and that it is
// empty before. Slices keep the order of the spec.
package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/runtime/column"
)

// Spec is one program.
type Spec struct {
	Name        string
	Sources     []*Source
	Parsers     []*Parser
	Topics      []*Topic
	Pipelines   []*Pipeline
	Sinks       []*Sink
	Tables      []*Table
	Functions   []*Function
	Patterns    []*Pattern
	Deployments []*Deployment
	Tests       []*Test
	// RuleGlobs has the rule globs of every sigma step, even of a step whose rules have mistakes.
	RuleGlobs []RuleGlob
	// DeadLetters names the sink for dead letters; nil means the file in the state folder.
	DeadLetters *Text
	// SendsRawLetters says that nothing is withheld from that sink.
	SendsRawLetters bool
	Limits          Limits
	Renamed         []Renaming
	// Formats has the shape of each format's events.
	Formats map[string]*Shape
	// Broken means that the loader could not read a whole section, so that any name may be missing.
	Broken bool
}

// Renaming gives the state of a component to another. Both are named with their section, as in "sinks.archive".
type Renaming struct{ Old, New Text }

// Limits has the spec's limits, with defaults filled in. Depth and Paths are counts, and the others are bytes.
type Limits struct {
	EventSize, Depth, RequestSize, Memory, Paths int64
}

// Text is a string that the user wrote.
type Text struct {
	Value string
	Pos   diag.Pos
	// Offsets maps each byte offset of Value, and its end, to a place in the file. It is nil when the
	// string was computed, so that only Pos is known.
	Offsets func(offset int) diag.Pos
}

// At gives the place of Value[start:end].
func (t Text) At(start, end int) diag.Pos {
	if t.Offsets == nil {
		return t.Pos
	}
	pos, last := t.Offsets(start), t.Offsets(end)
	pos.Length = 0
	if last.Line == pos.Line {
		pos.Length = last.Column - pos.Column
	}
	return pos
}

// Component is what every named part of a spec has.
type Component struct {
	Name string
	// Pos is the place of its declaration.
	Pos diag.Pos
	// Broken means that the loader reported an error inside it and left out what it could not read.
	// Later checks keep quiet about what may follow from that.
	Broken bool
}

// Declaration is a pointer to any kind of component.
type Declaration interface{ Declared() *Component }

// Declared implements Declaration.
func (c *Component) Declared() *Component { return c }

// Source is one binding of a source driver.
type Source struct {
	Component
	// Driver is nil when the spec names none that exists.
	Driver *Driver
	// Config holds the driver's own keys.
	Config []Setting
	// Format is the source's own format, with the driver's default filled in.
	Format Text
	// FormatIsStated is false where the default applies, which a request's content type can change.
	FormatIsStated bool
	SourceType     *Text
	Routing        *Routing
	// Timezone is the IANA zone of times with no offset. Its Value is empty if the spec states none.
	Timezone Text
	// Encoding is the WHATWG name of the text's encoding. Its Value is empty if the spec states none.
	Encoding Text
	// Multiline is nil if the spec states none.
	Multiline *Multiline
}

// Multiline says which lines are one record.
type Multiline struct {
	Pos diag.Pos
	// Rule is "start", "continues" or "stack_traces". The first two have a Pattern.
	Rule    string
	Pattern Text
	Timeout time.Duration
}

// TakesEncodingOf reports whether a parser's encoding changes how the source reads that type's bytes.
func (s *Source) TakesEncodingOf(parser *Parser) bool {
	return s.Driver.TakesEncoding && parser.Encoding.Value != "" && parser.Encoding.Value != cmp.Or(s.Encoding.Value, "utf-8")
}

// Choices picks, from the spec's parsers, the parsers that the source may choose for a record.
func (s *Source) Choices(parsers []*Parser) []*Parser {
	names := s.BoundTypes()
	// Where the spec fixes no type, a push source keeps the one that the sender names, which may be any.
	keepsLabels := s.Driver.Arrival == Push
	if s.SourceType != nil {
		names = append(names, s.SourceType.Value)
		keepsLabels = false
	} else if s.Routing != nil {
		for _, rule := range s.Routing.Rules {
			names = append(names, rule.SourceType.Value)
		}
		keepsLabels = s.Routing.Default == nil
		if !keepsLabels {
			names = append(names, s.Routing.Default.Value)
		}
	}
	return slices.DeleteFunc(slices.Clone(parsers), func(parser *Parser) bool {
		return !keepsLabels && !slices.Contains(names, parser.Name)
	})
}

// BoundTypes gives the source types that the source's tokens are bound to.
func (s *Source) BoundTypes() (names []string) {
	tokens, _ := Lookup(s.Config, "tokens").(ConfigList)
	for _, token := range tokens {
		name, isBound := Lookup(token.(ConfigStruct).Settings, "source_type").(ConfigString)
		if isBound && !slices.Contains(names, name.Value) {
			names = append(names, name.Value)
		}
	}
	return names
}

// Routing decides a source type. The first matching rule wins.
type Routing struct {
	Pos   diag.Pos
	Rules []*Rule
	// Default is nil when the spec states none.
	Default *Choice
}

// Choice is a name, or null to discard on purpose.
type Choice struct {
	Text
	Discard bool
}

// MatchType is how a rule compares.
type MatchType string

// The match types.
const (
	Exact    MatchType = "exact"
	Prefix   MatchType = "prefix"
	Suffix   MatchType = "suffix"
	Contains MatchType = "contains"
	Regex    MatchType = "regex"
)

// Rule is one routing rule.
type Rule struct {
	Pos diag.Pos
	// Field has the driver's default filled in, at the rule's position.
	Field      FieldPath
	Type       MatchType
	Values     []Text
	SourceType Choice
}

// Parser says how one source type becomes events. Its name is that type.
type Parser struct {
	Component
	// Format is nil when the source's format applies.
	Format *Text
	// Timezone and Encoding have an empty Value when the source's apply.
	Timezone, Encoding Text
	// Multiline is nil when the source's applies.
	Multiline *Multiline
	Steps     []Step
	// MovesTag is checked: all its events leave as OCSF, with their source type in unmapped.
	MovesTag bool
	// HasOCSF is checked: it has an ocsf step, so some of its events may leave that way.
	HasOCSF bool
}

// Topic is a declared topic.
type Topic struct {
	Component
	// Event is its #event, or nil.
	Event   *Shape
	Discard bool
	// Kafka holds the keys of a Kafka-backed topic, or nil.
	Kafka []Setting
}

// Pipeline is a list of steps, with nested lists flattened.
type Pipeline struct {
	Component
	Steps []Step
}

// Sink is one binding of a sink driver.
type Sink struct {
	Component
	// Driver is nil when the spec names none that exists.
	Driver *Driver
	// Config holds the driver's keys, body among them.
	Config []Setting
	// Event is what the checker knows of its events, if it TakesColumns.
	Event column.Column
}

// TakesColumns reports whether the sink lays its output out by the type of its events. A sink that has a choice
// of formats does so only for Parquet.
func (s *Sink) TakesColumns() bool {
	format, hasFormat := Lookup(s.Config, "format").(ConfigString)
	return s.Driver != nil && s.Driver.IsTyped && (!hasFormat || format.Value == "parquet")
}

// Function is a function of the spec. The checker inlines its calls, so no later phase sees it.
type Function struct {
	Component
	Params []Text
	// Body is nil if the loader refused it.
	Body *Expr
}

// Pattern is a named pattern for parse_grok.
type Pattern struct {
	Component
	Source Text
}

// Deployment is a set of pipelines that run in one process.
type Deployment struct {
	Component
	Pipelines []Text
	Replicas  int
}
