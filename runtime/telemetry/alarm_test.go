package telemetry_test

import (
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestAnAlarmEndsAWhileAfterItsLastCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := telemetry.NewComponent("sources.in", slog.New(slog.DiscardHandler))
		alarm := c.NewAlarm()
		expect := func(want ...string) {
			t.Helper()
			got := c.Status().Warnings
			if !slices.Equal(got, want) {
				t.Errorf("the warnings are %q, want %q", got, want)
			}
		}
		expect()
		for range 3 {
			alarm.Raise("busy")
			time.Sleep(telemetry.AlarmHold - time.Second)
			expect("busy (last 29s ago)")
		}
		time.Sleep(2 * time.Second)
		expect()
	})
}

func TestTroubleThatIsNotRetriedStaysWithItsAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
		expect := func(want string) {
			t.Helper()
			if got := c.Status().Error; got != want {
				t.Errorf("the error is %q, want %q", got, want)
			}
		}
		c.Trouble(errors.New("down"))
		c.StopRetrying()
		time.Sleep(time.Hour)
		expect("at its last attempt, 1h0m0s ago: down")
		c.Trouble(errors.New("still down"))
		expect("still down")
		c.Recovered()
		c.StopRetrying()
		expect("")
	})
}
