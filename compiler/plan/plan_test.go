package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/plan"
	"github.com/pipec-dev/pipec/internal/programtest"
)

func planOf(t *testing.T, spec string) *plan.Plan {
	t.Helper()
	return plan.New(programtest.Check(t, programtest.SpecFile(t, "sources: in: driver: \"stdin\"\nsinks: out: driver: \"stdout\"\n"+spec)))
}

var modes = map[plan.Mode]string{plan.InOrder: "ordered", plan.Serial: "serial", plan.Parallel: "parallel", plan.Keyed: "keyed"}

// outline names the parts in the order in which events flow, with the number of ops in each stage.
func outline(p *plan.Plan) string {
	var names []string
	for _, part := range slices.Backward(p.Parts) {
		switch part := part.(type) {
		case *plan.Source:
			names = append(names, fmt.Sprintf("source(%d)", len(part.Stage.Ops)))
		case *plan.Stage:
			names = append(names, fmt.Sprintf("%s(%d)", modes[part.Mode], len(part.Ops)))
		default:
			names = append(names, strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", part), "*plan.")))
		}
	}
	return strings.Join(names, " ")
}

func TestAPipelineIsCutWhereItsStepsNeedOtherWorkers(t *testing.T) {
	const set, sample = `{set: a: "1"}`, `{sample: 10}`
	for steps, want := range map[string]string{
		set:                                    "source(2) sink",
		set + `, ` + sample:                    "source(2) serial(2) sink",
		sample + `, ` + set:                    "source(1) serial(2) ordered(2) sink",
		`{summarize: n: "count()"}`:            "source(1) serial(1) summary sink",
		`{if: "a", then: [` + sample + `]}`:    "source(1) serial(2) sink",
		`{parallel: [` + set + `]}, ` + sample: "source(1) parallel(2) serial(2) sink",
	} {
		got := outline(planOf(t, `pipelines: main: [{from: "in"}, `+steps+`, {to: "out"}]`))
		if got != want {
			t.Errorf("%s gives %s, want %s", steps, got, want)
		}
	}
}

func TestEachPartComesAfterThoseThatItSendsTo(t *testing.T) {
	p := planOf(t, `topics: t: {}
pipelines: main: [{from: "in"}, {fork: [{to: "out"}]}, {publish: "t"}]
pipelines: counts: [{subscribe: "t"}, {summarize: n: "count()"}, {to: "out"}]`)
	sends := 0
	for i, part := range p.Parts {
		for _, target := range plan.Targets(part) {
			sends++
			if !slices.Contains(p.Parts[:i], target) {
				t.Errorf("in %s, a %T comes before its %T", outline(p), part, target)
			}
		}
	}
	if sends != 6 {
		t.Errorf("%s has %d connections, want 6", outline(p), sends)
	}
}
