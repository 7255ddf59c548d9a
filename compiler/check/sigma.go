package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/sigma"
	"github.com/pipec-dev/pipec/compiler/types"
)

// matchedEvent is the field of an alert that holds the event which has matched.
const matchedEvent = "event"

// alert checks a sigma step, and gives the type of its events.
func (t *typer) alert(step *model.Sigma, s stream) *types.Type {
	t.checkSigmaFields(step, s)
	if !t.isDryRun {
		t.warnOfAbsentFields(step, s.Event)
	}
	cause := &types.Cause{Reason: "a sigma step gives only rule and event, which has the former fields", Note: noteOn(step)}
	matched := t.asWritten(s.Event).WithMovedTag(false).WithAlerts(nil)
	alert := types.Closed(cause).With("rule", ruleType(step)).With(matchedEvent, matched)
	return alert.With(sourceTypeKey, s.Event.Field(sourceTypeKey)).WithAlerts(cause)
}

// ruleType gives the type of an alert's rule. A part that some rule lacks may be null.
func ruleType(step *model.Sigma) *types.Type {
	orNull := func(part *types.Type, read func(*sigma.Rule) string) *types.Type {
		isLacking := slices.ContainsFunc(step.Rules.Rules, func(rule *sigma.Rule) bool { return read(rule) == "" })
		if isLacking {
			return part.OrNull()
		}
		return part
	}
	text := types.Of(model.String)
	levels := []string{`"informational"`, `"low"`, `"medium"`, `"high"`, `"critical"`}
	level := *types.Enum(levels...)
	level.Order = levels
	return types.Closed(&types.Cause{Reason: "a rule has only id, title, level, author and tags", Note: noteOn(step)}).
		With("id", orNull(text, func(rule *sigma.Rule) string { return rule.ID })).
		With("title", text).
		With("level", orNull(&level, func(rule *sigma.Rule) string { return rule.Level })).
		With("author", orNull(text, func(rule *sigma.Rule) string { return rule.Author })).
		With("tags", types.ListOf(text))
}

// alertChanges says what a sigma step does to the fields.
func alertChanges() []change {
	tagPath := model.Path{{Key: sourceTypeKey}}
	return []change{
		{path: matchedPath, value: model.Field{}},
		{path: tagPath, value: model.Field{Path: tagPath}},
		{path: model.Path{}},
	}
}

// checkSigmaFields types the expressions in fields, and reports the names there that no rule reads.
func (t *typer) checkSigmaFields(step *model.Sigma, s stream) {
	var names []string
	for _, field := range step.Rules.Fields {
		names = append(names, field.Name)
	}
	for _, field := range step.Fields {
		t.Type(field.Value, s.Scope)
		if slices.Contains(names, field.Name.Value) {
			continue
		}
		warning := t.warnf(diag.Unused, field.Name.Pos, "no rule reads a field named %s", field.Name.Value)
		warning.Help = "the key is the name in the rules, and the value says where the event has it"
		nearest, isNear := diag.Nearest(field.Name.Value, names)
		if isNear {
			warning.Help = fmt.Sprintf("did you mean %q?", nearest)
		}
	}
}

// warnOfAbsentFields reports the fields that rules read, but that no event can have.
func (t *typer) warnOfAbsentFields(step *model.Sigma, event *types.Type) {
	const mostWarnings = 5
	var absent []string
	for _, field := range step.Rules.Fields {
		paths := slices.Concat(field.Paths, field.Wrapped)
		mayBeThere := slices.ContainsFunc(paths, func(keys []string) bool { return mayHave(event, keys) })
		switch {
		case mayBeThere || slices.Contains(step.Given(), field.Name):
		case field.Chooses:
			t.warnf(diag.UnknownField, step.Pos, "Windows rules choose their events by %s, which no event has here", field.Name).Help =
				fmt.Sprintf("give the step a `logsource` with a category, or say where it is, with fields: {%s: \"…\"}", field.Name)
		default:
			absent = append(absent, field.Name)
		}
	}
	if absent == nil {
		return
	}
	readers := readersOfFields(step.Rules)
	slices.SortStableFunc(absent, func(a, b string) int { return len(readers[b].rules) - len(readers[a].rules) })
	shown := min(len(absent), mostWarnings)
	for _, name := range absent[:shown] {
		reading := readers[name]
		who := "this rule reads"
		if len(reading.rules) > 1 {
			who = fmt.Sprintf("this rule and %d more read", len(reading.rules)-1)
		}
		warning := t.warnf(diag.UnknownField, reading.first, "%s the field %s, which no event has at the sigma step", who, name)
		warning.Help = fmt.Sprintf("say where it is, with fields: {%q: \"…\"}, or leave the rules out with logsource or exclude", name)
		warning.Notes = []diag.Note{noteOn(step)}
	}
	if shown < len(absent) {
		const mostNames = 30
		others := slices.Clone(absent[shown:min(len(absent), shown+mostNames)])
		if shown+len(others) < len(absent) {
			others = append(others, "…")
		}
		t.warnf(diag.UnknownField, step.Pos, "the rules read %d more fields that no event has here", len(absent)-shown).Help =
			"they are " + strings.Join(others, ", ")
	}
}

// mayHave reports whether a value can have a path, which may lead through lists.
func mayHave(value *types.Type, keys []string) bool {
	switch {
	case value.Assumed || value.Kinds == model.Any:
		return true
	case len(keys) == 0:
		return value.Gone == nil
	}
	isInRecord := value.May(model.Record) && mayHave(value.Field(keys[0]), keys[1:])
	return isInRecord || value.May(model.List) && mayHave(value.Element(), keys)
}

// fieldReaders are the rules that read a field, and the first place where one does.
type fieldReaders struct {
	rules []*sigma.Rule
	first diag.Pos
}

func readersOfFields(set *sigma.Set) map[string]fieldReaders {
	readers := map[string]fieldReaders{}
	note := func(name string, rule *sigma.Rule, pos diag.Pos) {
		reading := readers[name]
		if reading.rules == nil {
			reading.first = pos
		}
		if reading.rules == nil || reading.rules[len(reading.rules)-1] != rule {
			reading.rules = append(reading.rules, rule)
		}
		readers[name] = reading
	}
	for _, rule := range set.Rules {
		for _, selection := range rule.Selections {
			selection.Node.Tests(func(test *sigma.Test) {
				note(test.Field, rule, test.Pos)
				note(test.Other, rule, test.Pos)
			})
		}
		rule.Guard.Tests(func(test *sigma.Test) { note(test.Field, rule, rule.Pos) })
	}
	return readers
}
