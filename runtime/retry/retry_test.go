package retry_test

import (
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestForeverOutlastsALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))
		end := time.Now().Add(time.Hour)
		failures := int64(0)
		err := retry.Forever(t.Context(), c, func() error {
			if time.Now().After(end) {
				return nil
			}
			failures++
			return errors.New("down")
		})
		status := c.Status()
		if err != nil || status.Error != "" || status.Retries != failures {
			t.Errorf("got %v, the error %q, and %d retries for %d failures", err, status.Error, status.Retries, failures)
		}
	})
}
