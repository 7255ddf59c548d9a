// Package retry has the back-off with which a program tries again after an error.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Pauses gives the pauses between attempts, each longer than the last.
type Pauses struct{ *backoff.ExponentialBackOff }

// NewPauses returns Pauses that grow from 100 ms to 10 s.
func NewPauses() Pauses {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	pauses.MaxInterval = 10 * time.Second
	return Pauses{pauses}
}

// After gives the pause after an error. If the error asks for a particular pause, that pause is used.
func (p Pauses) After(err error) time.Duration {
	if asked, ok := errors.AsType[*backoff.RetryAfterError](err); ok {
		return asked.Duration
	}
	return p.NextBackOff()
}

// Sleep waits, and gives ctx's error if that ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Note counts an attempt that will be repeated, and shows its error as the component's trouble.
func Note(c *telemetry.Component, err error) {
	c.Counter(telemetry.Retries).Add(1)
	c.Trouble(err)
}

// Forever runs attempt until it succeeds, gives a backoff.Permanent error, or ctx ends.
func Forever(ctx context.Context, c *telemetry.Component, attempt func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, attempt() },
		backoff.WithBackOff(NewPauses()),
		backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { Note(c, err) }))
	if err == nil {
		c.Recovered()
	}
	return err
}
