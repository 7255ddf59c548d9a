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
			expect("busy")
		}
		time.Sleep(2 * time.Second)
		expect()
	})
}

func TestTroubleLapsesOnlyIfItDoesNotComeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
		c.Trouble(errors.New("down"))
		c.LetTroubleLapse()
		c.Trouble(errors.New("still down"))
		time.Sleep(2 * telemetry.AlarmHold)
		if c.Status().Error != "still down" {
			t.Error("the new trouble has lapsed")
		}
		c.LetTroubleLapse()
		time.Sleep(2 * telemetry.AlarmHold)
		if c.Status().Error != "" {
			t.Error("the trouble stays")
		}
	})
}
