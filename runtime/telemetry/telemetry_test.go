package telemetry_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestALossIsCountedExactlyAndLoggedAsItDoubles(t *testing.T) {
	var log strings.Builder
	c := telemetry.NewComponent("sources.in", slog.New(slog.NewTextHandler(&log, nil)))
	for range 100 {
		c.Lost("datagrams", 1, "gone")
	}
	status := c.Status()
	if lines := strings.Count(log.String(), "gone"); lines != 7 || status.Lost["datagrams"] != 100 || status.Counters["lost_datagrams"] != 100 {
		t.Errorf("%d lines were logged, and the status is %+v", lines, status)
	}
}

func TestWhatIsOvertakenDoesNotAgeABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backlog telemetry.Backlog
		stuck := backlog.Add()
		time.Sleep(time.Minute)
		passing := backlog.Add()
		backlog.Add()
		time.Sleep(time.Second)
		backlog.RemoveThrough(passing)
		backlog.RemoveThrough(stuck)
		if age := backlog.Age(); age != time.Second {
			t.Errorf("the age is %v", age)
		}
	})
}

func TestAProgramTakesNothingOnlyIfEverySourceThatReadsIsBlocked(t *testing.T) {
	blocked, open := telemetry.ComponentStatus{Reading: true, Blocked: true}, telemetry.ComponentStatus{Reading: true}
	for i, c := range []struct {
		components []telemetry.ComponentStatus
		want       bool
	}{
		{[]telemetry.ComponentStatus{blocked, {}}, true},
		{[]telemetry.ComponentStatus{blocked, open}, false},
		{[]telemetry.ComponentStatus{{Blocked: true}}, false},
	} {
		if got := (telemetry.Status{Components: c.components}).TakesNothing(); got != c.want {
			t.Errorf("case %d gives %v", i, got)
		}
	}
}
