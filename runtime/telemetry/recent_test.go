package telemetry_test

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestOnlyRecentEventsDecideWhetherMostFail(t *testing.T) {
	c := telemetry.NewComponent("pipelines.p", slog.New(slog.DiscardHandler))
	period := func(events int64, letters int, want ...string) {
		t.Helper()
		c.EndPeriod()
		c.Received.Add(events)
		c.Counter(telemetry.DeadLetters).Add(letters)
		got := c.Status().Warnings
		if !slices.Equal(got, want) {
			t.Errorf("the warnings are %q, want %q", got, want)
		}
	}
	period(1_000_000, 0)
	period(600, 600)
	period(600, 600, "1,200 of its last 1,200 events have become dead letters")
	period(100, 0, "600 of its last 700 events have become dead letters")
	period(0, 0)
}
