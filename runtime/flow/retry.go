package flow

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// troublePeriod is the least time between two log lines about a component's trouble.
const troublePeriod = 30 * time.Second

type trouble struct {
	mu     sync.Mutex
	last   error
	logged time.Time
	// announced says that the log's last word is of trouble.
	announced bool
}

// Trouble notes an error that the component will retry. It must not quote an event or a credential.
func (c *Component) Trouble(err error) {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	if c.trouble.last = err; time.Since(c.trouble.logged) >= troublePeriod {
		c.trouble.logged, c.trouble.announced = time.Now(), true
		c.Log.Error("failing, and will keep trying", "error", err)
	}
}

// Recovered ends any Trouble.
func (c *Component) Recovered() {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	if c.trouble.announced {
		c.Log.Info("working again")
	}
	c.trouble.last, c.trouble.announced = nil, false
}

// LastTrouble gives the latest error since the component last worked, or nil.
func (c *Component) LastTrouble() error {
	c.trouble.mu.Lock()
	defer c.trouble.mu.Unlock()
	return c.trouble.last
}

func newBackOff() *backoff.ExponentialBackOff {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 10*time.Second
	return pauses
}

// Retry runs attempt until it succeeds, gives a backoff.Permanent error, or ctx ends.
func (c *Component) Retry(ctx context.Context, attempt func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, attempt() },
		backoff.WithBackOff(newBackOff()), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
			c.Counter(retriesCounter).Add(1)
			c.Trouble(err)
		}))
	if err == nil {
		c.Recovered()
	}
	return err
}

// Refusal is the error of a destination that works, but will never take one of the events that it was sent.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// errUnavailable is what Deliver gives up with, where the events are safe elsewhere.
var errUnavailable = errors.New("the destination is unavailable")

// Deliver sends items to a remote destination, for as long as it takes. try gives those that are left.
// After a Refusal they are sent in halves, until the one at fault is alone and goes to reject. The
// Writer must return Deliver's error.
func Deliver[T any](w *Worker, items []T, try func([]T) (left []T, err error), reject func(item T, reason string)) error {
	if len(items) == 0 {
		return nil
	}
	ctx := context.Background()
	if w.input.spooled {
		ctx = w.Component.graph.reading
	}
	var refusal Refusal
	var wasAlone bool
	err := w.Component.Retry(ctx, func() (err error) {
		wasAlone = len(items) == 1
		if items, err = try(items); errors.As(err, &refusal) {
			return nil
		} else if err != nil && w.hasStandIn {
			w.Component.Trouble(err)
			return backoff.Permanent(err)
		}
		return err
	})
	switch {
	case err != nil:
		return errors.Join(errUnavailable, err)
	case refusal == "" || len(items) == 0:
		return nil
	case wasAlone:
		reject(items[0], string(refusal))
		return nil
	}
	if err := Deliver(w, items[:len(items)/2], try, reject); err != nil {
		return err
	}
	return Deliver(w, items[len(items)/2:], try, reject)
}
