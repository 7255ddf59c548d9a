package telemetry_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestASecondOutageIsLoggedAtOnceButFlappingIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		c := telemetry.NewComponent("sinks.out", slog.New(slog.NewTextHandler(&log, nil)))
		expect := func(want int) {
			t.Helper()
			if strings.Count(log.String(), "failing") != want {
				t.Fatalf("want %d errors in the log:\n%s", want, log.String())
			}
		}
		down := errors.New("down")
		c.Trouble(down)
		c.Trouble(down)
		expect(1)
		c.Recovered()
		c.Trouble(down)
		expect(2)
		for range 20 {
			time.Sleep(time.Second)
			c.Recovered()
			c.Trouble(down)
		}
		expect(2)
		time.Sleep(10 * time.Second)
		c.Trouble(down)
		expect(3)
	})
}
