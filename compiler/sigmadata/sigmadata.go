// Package sigmadata turns Sigma rules into the data that runtime/step/sigma runs. A program uses it so:
//
//	var rules = sigma.MustLoad(`…`) // what Encode gave
//
//	matcher := rules.NewMatcher(table) // once for each worker
//	for _, index := range matcher.Match(e, given...) { … }
//
// Rules and selections have the indexes that they have in the sigma.Set.
package sigmadata

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/sigma"
	engine "github.com/pipec-dev/pipec/runtime/step/sigma"
)

// Encode gives the text for MustLoad, with a line for each field, guard and rule. It is safe within a raw Go string.
// given names the fields whose values the program computes, in the order in which it passes them to Match.
func Encode(set *sigma.Set, given []string) string {
	var text strings.Builder
	text.WriteString("\n")
	l := lowering{fields: map[string]int{}}
	// The field without a name stands for keywords.
	for i, field := range append(slices.Clip(set.Fields), sigma.Field{}) {
		l.fields[field.Name] = i
		lowered := engine.Field{Name: field.Name, Paths: field.Paths, Wrapped: field.Wrapped, Chooses: field.Chooses}
		index := slices.Index(given, field.Name)
		if index >= 0 {
			lowered = engine.Field{Name: field.Name, Given: &index, Chooses: field.Chooses}
		}
		text.WriteString(line(engine.Entry{Field: &lowered}))
	}
	guards := map[string]int{}
	for _, rule := range set.Rules {
		guard := engine.Node{Op: engine.And}
		if rule.Guard != nil {
			guard = l.node(rule.Guard)
		}
		guardLine := line(engine.Entry{Guard: &guard})
		index, isKnown := guards[guardLine]
		if !isKnown {
			index = len(guards)
			guards[guardLine] = index
			text.WriteString(guardLine)
		}
		lowered := engine.Rule{Guard: index, Condition: l.node(rule.Condition)}
		for _, selection := range rule.Selections {
			lowered.Selections = append(lowered.Selections, l.node(selection.Node))
		}
		text.WriteString(line(engine.Entry{Rule: &lowered}))
	}
	return text.String()
}

// rawEscapes hides what a raw Go string cannot hold, and JSON does not escape by itself.
var rawEscapes = strings.NewReplacer("`", `\u0060`, "\ufeff", `\ufeff`)

func line(entry engine.Entry) string {
	text, err := json.Marshal(entry)
	if err != nil {
		panic(err) // an Entry has nothing that JSON cannot hold
	}
	return rawEscapes.Replace(string(text)) + "\n"
}

// Paths gives the paths that the rules read from the event, those that most rules read first. The engine works
// without spans for them, but is quickest if the scan finds as many as it can.
func Paths(set *sigma.Set, given []string) (paths [][]string) {
	readers := map[string]int{}
	for _, rule := range set.Rules {
		read := map[string]bool{}
		note := func(test *sigma.Test) {
			read[test.Field] = true
			read[test.Other] = true
		}
		rule.Guard.Tests(note)
		for _, selection := range rule.Selections {
			selection.Node.Tests(note)
		}
		for name := range read {
			readers[name]++
		}
	}
	// Of the Wrapped paths, only the first keys get spans, so that events which are not wrapped pay little for them.
	if slices.ContainsFunc(set.Fields, func(field sigma.Field) bool { return field.Wrapped != nil }) {
		for _, key := range engine.Wrappers {
			paths = append(paths, []string{key})
		}
	}
	fields := slices.Clone(set.Fields)
	slices.SortStableFunc(fields, func(a, b sigma.Field) int { return cmp.Compare(readers[b.Name], readers[a.Name]) })
	for _, field := range fields {
		for _, path := range field.Paths {
			isListed := slices.ContainsFunc(paths, func(listed []string) bool { return slices.Equal(listed, path) })
			if !isListed && !slices.Contains(given, field.Name) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
