package trace

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/trial"
)

func TestChangesNameEachFieldThatDiffers(t *testing.T) {
	for _, c := range []struct {
		owner, before, after string
		want                 []Change
	}{
		{"pipelines.a", `{"a":1,"b":2}`, `{"b":2,"a":1}`, nil},
		{"pipelines.a", `{"a":1,"b":2}`, `{"b":"2","c":null}`, []Change{{"b", "2", `"2"`}, {"c", "", "null"}, {"a", "1", ""}}},
		{"pipelines.a", `{}`, `{"a":{"b.c":1,"d":{}}}`, []Change{{`a["b.c"]`, "", "1"}, {"a.d", "", "{}"}}},
		{"pipelines.a", `{"a":{"b":1},"c":{"d":1}}`, `{"a":{}}`, []Change{{"a.b", "1", ""}, {"c", `{"d":1}`, ""}}},
		{"pipelines.a", `{"a":1,"l":[1]}`, `{"a":{"b":1},"l":[2]}`, []Change{{"a", "1", `{"b":1}`}, {"l", "[1]", "[2]"}}},
		{"pipelines.a", `{"\u0061":1}`, `{"a":1}`, nil},
		{"pipelines.a", `{"source_type":"x"}`, `{}`, []Change{{"source_type", `"x"`, ""}}},
		{"parsers.a", `{"source_type":"x"}`, `{}`, nil},
	} {
		visit := Visit{Event: c.after, Previous: &Visit{Event: c.before, Place: Place{Owner: c.owner}}}
		got := visit.Changes()
		if !slices.Equal(got, c.want) {
			t.Errorf("%s to %s in %s: got %v, want %v", c.before, c.after, c.owner, got, c.want)
		}
	}
}

func TestNotesInAnyOrderGiveEachRecordItsWay(t *testing.T) {
	spec := programtest.Check(t, programtest.SpecFile(t, `
sources: in: driver: "stdin"
sinks: out: driver: "stdout"
pipelines: main: [{from: "in"}, {where: "a > 1 and any(l, # == a)"}, {to: "out"}]`))
	probes := Instrument(spec)
	steps := spec.Pipelines[0].Steps
	where, to := steps[1].(*model.Probe).Number, steps[3].(*model.Probe).Number

	traced := probes.Follow([]trial.Note{
		{ID: 5, Previous: 3, Probe: to},
		{ID: 1, Arrival: &trial.Arrival{Source: "sources.in", Line: 2}},
		{ID: 4, Previous: 2, Probe: where, Values: []string{"0", ""}},
		{ID: 3, Previous: 1, Probe: where, Values: []string{"2", "[2]"}},
		{ID: 2, Arrival: &trial.Arrival{Source: "sources.in", Line: 1}},
	})

	filtered := traced.Starts[0].Ends()[0]
	if filtered.Loss() != "filtered" || !slices.Equal(filtered.Operands, []Value{{"a", "0"}, {"l", ""}}) {
		t.Errorf("line 1 ends %q at %s, with %v", filtered.Loss(), filtered.Title(), filtered.Operands)
	}
	sent := traced.At(5)
	if sent.Loss() != "" || sent.Title() != "to out" || sent.Start() != traced.Starts[1] {
		t.Errorf("note 5 ends %q at %s, from line %d", sent.Loss(), sent.Title(), sent.Start().Arrival.Line)
	}
}

func TestOnlyAnOCSFStepThatFallsBackHasABranch(t *testing.T) {
	for after, want := range map[string]string{`{"class_uid":0}`: "otherwise base_event", `{"class_uid":3002}`: ""} {
		visit := Visit{Place: Place{Step: &model.OCSF{OrBaseEvent: true}}}
		visit.noteBaseEvent(after)
		if visit.Branch != want {
			t.Errorf("%s gives the branch %q, want %q", after, visit.Branch, want)
		}
	}
}
