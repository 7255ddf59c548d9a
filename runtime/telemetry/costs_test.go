package telemetry_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestCostsStayExactPastTheLimitOfSourceTypes(t *testing.T) {
	c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
	tally := telemetry.CostTally{Total: c.SentCosts()}
	for i := range 10_000 {
		tally.Add(fmt.Sprintf(`"type%d"`, i%5000), 3)
	}
	tally.Flush()
	got := map[string]int64{}
	for _, each := range c.Status().SourceTypes {
		got[each.SourceType] = each.SentBytes
	}
	if len(got) != 1025 || got["type0"] != 6 || got["other"] != 6*(5000-1024) {
		t.Errorf("of %d source types, the first has %d bytes and the rest %d", len(got), got["type0"], got["other"])
	}
}

func BenchmarkCostTally(b *testing.B) {
	c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
	tally := telemetry.CostTally{Total: c.SentCosts()}
	tags := []string{`"cloudtrail"`, `"okta"`, `"vpc_flow"`, `"syslog"`}
	for i := 0; b.Loop(); i++ {
		tally.Add(tags[i%len(tags)], 100)
	}
}
