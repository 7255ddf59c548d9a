package telemetry_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestReasonsAreGroupedByCause(t *testing.T) {
	var reasons telemetry.Reasons
	now := time.Now()
	reasons.Add("pipelines.p", "spec.cue:7: division by zero", 502, now)
	reasons.Add("pipelines.p", "spec.cue:8: division by zero", 1, now)
	for offset := range 60 {
		fault := &scan.SyntaxError{Expected: "a value", Offset: offset}
		reasons.Add("sources.in", fault.Error(), 1, now)
	}
	want := []telemetry.Reason{
		{Component: "pipelines.p", Reason: "spec.cue:7: division by zero", Count: 502, Last: now},
		{Component: "sources.in", Reason: "invalid JSON: expected a value at byte N", Count: 60, Last: now},
		{Component: "pipelines.p", Reason: "spec.cue:8: division by zero", Count: 1, Last: now},
	}
	got, total := reasons.List()
	if !slices.Equal(got, want) || total != 563 {
		t.Errorf("%d letters have the reasons %+v", total, got)
	}
}

func TestAFloodOfCausesSharesOneRowAndSparesOtherComponents(t *testing.T) {
	var reasons telemetry.Reasons
	for range 2 {
		for i := range 1000 {
			reasons.Add("sinks.out", fmt.Sprint("refusal ", i), 1, time.Now())
		}
	}
	reasons.Add("sources.in", "not syslog", 3, time.Now())
	got, total := reasons.List()
	if len(got) != 52 || total != 2003 || got[0].Reason != telemetry.OtherReasons || got[0].Count < 1900 || got[1].Reason != "not syslog" {
		t.Errorf("%d letters have the reasons %+v", total, got)
	}
}

func TestALateFloodGetsItsOwnRow(t *testing.T) {
	var reasons telemetry.Reasons
	for i := range 131 {
		reasons.Add("pipelines.p", fmt.Sprint("early ", i), 2, time.Now())
	}
	for i := range 502 {
		reasons.Add("pipelines.p", "the flood", 1, time.Now())
		reasons.Add("pipelines.p", fmt.Sprint("beside it ", i), 1, time.Now())
	}
	got, total := reasons.List()
	if total != 262+2*502 || got[1].Reason != "the flood" || got[1].Count != 502 || !got[1].IsAtLeast || got[0].IsAtLeast {
		t.Errorf("%d letters have the reasons %+v", total, got[:3])
	}
}
