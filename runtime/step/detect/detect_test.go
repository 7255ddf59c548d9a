package detect_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/step/detect"
	"github.com/pipec-dev/pipec/runtime/step/sigma"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The first rule takes a value of a that starts with x, and the second one that ends with y.
const rules = `
{"field":{"name":"a","paths":[["a"]]}}
{"guard":{"op":"and"}}
{"rule":{"guard":0,"selections":[{"op":"starts","texts":["x"]}],"condition":{"op":"selection"}}}
{"rule":{"guard":0,"selections":[{"op":"ends","texts":["y"]}],"condition":{"op":"selection"}}}
`

func TestEachMatchIsAnAlertThatIsCountedAndAllocatesNothing(t *testing.T) {
	w := &event.Workspace{Table: scan.NewTable([]scan.Path{{"a"}})}
	w.Limits = value.Limits{EventSize: 1 << 20, Depth: 16}
	component := telemetry.NewComponent("c", slog.Default())
	descriptions := []string{`{"id":"1","title":"X","level":"low"}`, `{"id":null,"title":"Y","level":null}`}
	detector := detect.New(w, component, sigma.MustLoad(rules), descriptions)
	var e event.Event
	run := func(json string, tag value.Value, each func()) {
		w.Release(event.Mark{})
		w.Adopt(&e, json)
		detector.Begin(&e, tag)
		for detector.Next() {
			each()
		}
	}

	var got []string
	keep := func() { got = append(got, strings.Clone(e.JSON)) }
	run(`{"a":"xy"}`, value.String("t"), keep)
	run(`{"a":"z"}`, value.String("t"), keep)
	run(`{"a":"y"}`, value.Value{}, keep)
	want := []string{
		`{"rule":` + descriptions[0] + `,"event":{"a":"xy"},"source_type":"t"}`,
		`{"rule":` + descriptions[1] + `,"event":{"a":"xy"},"source_type":"t"}`,
		`{"rule":` + descriptions[1] + `,"event":{"a":"y"}}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	byID, byTitle := component.Counter(telemetry.SigmaCounter("low", "1")), component.Counter(telemetry.SigmaCounter("", "Y"))
	if byID.Count() != 1 || byTitle.Count() != 2 {
		t.Errorf("the counts are %d and %d", byID.Count(), byTitle.Count())
	}

	allocations := testing.AllocsPerRun(100, func() { run(`{"a":"xy"}`, value.Value{}, func() {}) })
	if allocations > 0 {
		t.Errorf("an event takes %v allocations", allocations)
	}
}
