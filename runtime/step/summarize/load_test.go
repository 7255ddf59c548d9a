package summarize

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func FuzzAGroupThatLoadsSurvivesAnotherCheckpoint(f *testing.F) {
	f.Add(uint8(Mean), `[1,["a"],2,7.5]`)
	f.Add(uint8(Distinct), `[2,[{"k":1}],2,["x",1]]`)
	f.Add(uint8(Max), `[3,[null],1,"z"]`)
	f.Fuzz(func(t *testing.T, function uint8, line string) {
		load := func(line string) (*window, bool) {
			w := newWindow(&definition{By: []scan.Path{{"k"}}, Aggregates: []Aggregate{{Path: scan.Path{"v"}, Func: Func(function) % (Distinct + 1)}}}, windowKey{}, 1)
			return w, w.loadGroup(&value.Context{Limits: value.Limits{EventSize: math.MaxInt, Depth: math.MaxInt}}, line)
		}
		first, ok := load(line)
		if !ok {
			return
		}
		saved := string(first.appendGroup(nil, first.ranked()[0].group, true))
		second, ok := load(saved)
		want, got := slices.Collect(first.summaries()), slices.Collect(second.summaries())
		if !ok || !slices.Equal(got, want) || !json.Valid([]byte(want[0])) {
			t.Fatalf("%q gave %q, and saved as %q it gave %q", line, want, saved, got)
		}
	})
}
