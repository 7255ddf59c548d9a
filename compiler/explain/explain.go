// Package explain says in words what a checked spec will do, and what a diagnostic's code means.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

type page struct {
	strings.Builder
	spec   *model.Spec
	result *check.Result
	// wanted is the name to explain, or empty for all. names lists every name that the user could have asked for.
	wanted string
	names  []string
}

// Spec explains the components of one name, such as "events" or "sources.events", or all if it is empty.
func Spec(spec *model.Spec, result *check.Result, name string) (string, error) {
	p := &page{spec: spec, result: result, wanted: name}
	each(p, "source", spec.Sources, p.source)
	each(p, "parser", spec.Parsers, func(parser *model.Parser) {
		if parser.Format != nil {
			p.line(1, "format %s", parser.Format.Value)
		}
		p.steps(1, parser.Steps, nil)
	})
	each(p, "topic", spec.Topics, func(topic *model.Topic) { p.event(1, result.Topics[topic.Name]) })
	each(p, "pipeline", spec.Pipelines, func(pipeline *model.Pipeline) { p.steps(1, pipeline.Steps, nil) })
	each(p, "sink", spec.Sinks, func(sink *model.Sink) { p.line(1, "driver %s", sink.Driver.Name) })
	if p.Len() > 0 {
		return strings.TrimSuffix(p.String(), "\n"), nil
	}
	if nearest, ok := diag.Nearest(name, p.names); ok {
		return "", fmt.Errorf("the spec has nothing named %q: did you mean %q?", name, nearest)
	}
	return "", fmt.Errorf("the spec has nothing named %q: it has %s", name, types.ShowValues(p.names, ", "))
}

// each describes the components of one kind that the user has asked for.
func each[T model.Declaration](p *page, kind string, components []T, describe func(T)) {
	for _, component := range components {
		declared := component.Declared()
		p.names = append(p.names, declared.Name)
		if slices.Contains([]string{"", declared.Name, kind + "s." + declared.Name}, p.wanted) {
			p.line(0, "%s %q (%s:%d)", kind, declared.Name, declared.Pos.File, declared.Pos.Line)
			describe(component)
			p.line(0, "")
		}
	}
}

func (p *page) line(depth int, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

// lineWidth is where a type goes from one line to one for each field.
const lineWidth = 90

func (p *page) event(depth int, event *types.Type) {
	if text := event.String(); len(text) <= lineWidth {
		p.line(depth, "→ %s", text)
		return
	}
	p.line(depth, "→ {")
	for _, field := range event.FieldTexts() {
		p.line(depth+2, "%s", field)
	}
	p.line(depth+1, "}")
}

func (p *page) source(source *model.Source) {
	p.line(1, "driver %s (%s), format %s", source.Driver.Name, source.Driver.Arrival, source.Format.Value)
	if !source.Driver.Replays {
		p.line(1, "cannot replay: what it has read but not delivered is lost if the program is killed")
	}
	fallback := "keep the sender's label, or source_type = \"unknown\""
	switch {
	case source.SourceType != nil:
		fallback = p.outcome(model.Choice{Text: *source.SourceType})
	case source.Routing != nil && source.Routing.Default != nil:
		fallback = p.outcome(*source.Routing.Default)
	case source.Driver.Arrival == model.OnHost:
		fallback = "leave events untagged"
	}
	if source.Routing == nil || source.Routing.Rules == nil {
		p.line(1, "always: %s", fallback)
	} else {
		keyword := "if"
		for _, rule := range source.Routing.Rules {
			p.line(1, "%s %s", keyword, Condition(rule))
			p.line(2, "%s", p.outcome(rule.SourceType))
			keyword = "else if"
		}
		p.line(1, "else")
		p.line(2, "%s", fallback)
	}
	p.event(1, p.result.Sources[source.Name])
}

var comparisons = map[model.MatchType]string{model.Exact: "==", model.Prefix: "startsWith", model.Suffix: "endsWith", model.Regex: "matches"}

// Condition gives what a routing rule tests, as an expression.
func Condition(rule *model.Rule) string {
	var tests []string
	for _, value := range rule.Values {
		operator := cmp.Or(comparisons[rule.Type], string(rule.Type))
		tests = append(tests, fmt.Sprintf(".%s %s %q", types.PathText(rule.Field.Path), operator, value.Value))
	}
	return strings.Join(tests, " or ")
}

func (p *page) outcome(choice model.Choice) string {
	if choice.Discard {
		return "discard, and count it"
	}
	text := "source_type = " + strconv.Quote(choice.Value)
	if slices.ContainsFunc(p.spec.Parsers, func(parser *model.Parser) bool { return parser.Name == choice.Value }) {
		text += ", then its parser"
	}
	return text
}
