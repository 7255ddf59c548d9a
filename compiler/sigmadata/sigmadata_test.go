package sigmadata

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/sigma"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	engine "github.com/pipec-dev/pipec/runtime/step/sigma"
	"github.com/pipec-dev/pipec/runtime/value"
)

var seeds = flag.Uint64("sigma.seeds", 25, "how many sets of random rules to try")

func decode(t *testing.T, text string) (v any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&v)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func eventOf(table *scan.Table, text string) *event.Event {
	e := &event.Event{JSON: text, Spans: make([]scan.Span, table.Len())}
	table.Root.Locate(text, 0, e.Spans)
	return e
}

func TestTheEngineAgreesWithAPlainEvaluator(t *testing.T) {
	for seed := range *seeds {
		m := maker{rand.New(rand.NewPCG(seed, 0))}
		set, given := m.set(), []string{"given"}
		data := Encode(set, given)
		if strings.ContainsAny(data, "`\r\ufeff") {
			t.Fatalf("seed %d: the data does not fit a raw string", seed)
		}
		// The program's scan finds only some of the paths.
		var scanned []scan.Path
		for _, path := range Paths(set, given) {
			if m.IntN(2) == 0 {
				scanned = append(scanned, path)
			}
		}
		table := scan.NewTable(scanned)
		matcher := engine.MustLoad(data).NewMatcher(table)
		regexes := map[string]*regexp.Regexp{}
		for range 270 {
			text, computed := m.record(2), pick(m, m.value(1), m.value(1), "")
			p := plain{set: set, event: decode(t, text), given: map[string][]any{"given": nil}, regexes: regexes}
			if computed != "" {
				p.given["given"] = []any{decode(t, computed)}
			}
			matches := matcher.Match(eventOf(table, text), value.JSON(computed))
			if !slices.IsSorted(matches) || len(slices.Compact(slices.Clone(matches))) < len(matches) {
				t.Fatalf("seed %d: the matches are %v", seed, matches)
			}
			for i, rule := range set.Rules {
				sees, selection := p.holds(rule.Guard, rule), m.IntN(len(rule.Selections))
				want := [3]bool{sees, sees && p.holds(rule.Condition, rule), p.holds(rule.Selections[selection].Node, rule)}
				got := [3]bool{matcher.Sees(i), slices.Contains(matches, i), matcher.Selected(i, selection)}
				if got != want {
					t.Fatalf("seed %d: guard, rule and selection %d are %v, want %v\nevent %s\ngiven %s\nrule%s",
						seed, selection, got, want, text, computed, Encode(&sigma.Set{Fields: fields, Rules: []*sigma.Rule{rule}}, given))
				}
			}
		}
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	star := sigma.Part{Kind: sigma.AnyText}
	set := &sigma.Set{Fields: fields}
	for _, test := range []*sigma.Test{
		{Field: "a", Pattern: sigma.Pattern{star, {Text: `\cmd.exe`}}},
		{Field: "b", Pattern: sigma.Pattern{star, {Text: "É"}, {Kind: sigma.AnyChar}, star}, Cased: true},
		{Field: "c.d", Kind: sigma.KindNumber, Compare: sigma.Greater, Number: 1},
		{Field: "given", Pattern: sigma.Pattern{{Text: "text"}}},
		{Pattern: sigma.Pattern{star, {Text: "windows"}, star}},
	} {
		selection := sigma.Selection{Node: &sigma.Node{Op: sigma.OpTest, Test: test}}
		set.Rules = append(set.Rules, &sigma.Rule{Selections: []sigma.Selection{selection}, Condition: &sigma.Node{Op: sigma.OpSelection}})
	}
	table := scan.NewTable([]scan.Path{{"a"}})
	matcher := engine.MustLoad(Encode(set, []string{"given"})).NewMatcher(table)
	e := eventOf(table, `{"a":"C:\\Windows\\CMD.exe","b":["x","\u00c9s"],"c":[{"d":"no"},{"d":2}]}`)
	var matches []int
	allocations := testing.AllocsPerRun(100, func() { matches = matcher.Match(e, value.String("TEXT")) })
	if allocations != 0 || len(matches) != len(set.Rules) {
		t.Errorf("%v allocations, and the matches %v", allocations, matches)
	}
}
