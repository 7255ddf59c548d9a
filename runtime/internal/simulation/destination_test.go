package simulation

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// mood is how a destination treats a call.
type mood int

const (
	working mood = iota
	slow
	down
	// throttling takes the first event of a call, and fails.
	throttling
	hanging
	refusing
)

// phase is a mood that lasts for a time.
type phase struct {
	mood mood
	time time.Duration
}

const forever = 1000 * time.Hour

// destination goes through its phases, and then works.
type destination struct {
	start  time.Time
	phases []phase
	// durable may be shared with the other members of a load balancer.
	durable *ledger
	// takesPoison is set for dead letters, which quote it.
	takesPoison bool

	mu       sync.Mutex
	unsynced []int
	calls    int
}

func newDestination(durable *ledger, phases ...phase) *destination {
	return &destination{start: time.Now(), phases: phases, durable: durable}
}

// now gives the present phase, with the time that is left of it.
func (d *destination) now() phase {
	elapsed := time.Since(d.start)
	for _, p := range d.phases {
		if elapsed < p.time {
			return phase{p.mood, p.time - elapsed}
		}
		elapsed -= p.time
	}
	return phase{working, forever}
}

func (*destination) Open(*driver.Host) error { return nil }

var errDown = errors.New("it is down")

func (d *destination) Connect(out *driver.Output) driver.Writer {
	return func(ctx context.Context, events []event.Event) error {
		d.mu.Lock()
		d.calls++
		d.mu.Unlock()
		present := d.now()
		switch present.mood {
		case down:
			return errDown
		case hanging:
			return errors.Join(errDown, retry.Sleep(ctx, min(present.time, time.Minute)))
		case refusing:
			return driver.Refusal("it refuses")
		case slow:
			time.Sleep(200 * time.Millisecond)
		case throttling:
			if len(events) > 1 && !d.refuses(events[:1]) {
				d.write(events[:1])
				out.Accept(&events[0])
				return errDown
			}
		case working:
		}
		if d.refuses(events) {
			return driver.Refusal("it is poison")
		}
		d.write(events)
		return nil
	}
}

func (d *destination) refuses(events []event.Event) bool {
	for i := range events {
		if !d.takesPoison && strings.Contains(events[i].JSON, string(poison)) {
			return true
		}
	}
	return false
}

func (d *destination) write(events []event.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range events {
		d.unsynced = append(d.unsynced, idsIn(events[i].JSON)...)
	}
}

// Sync takes time, so that an acknowledgement which does not wait for it comes too early.
func (d *destination) Sync() error {
	d.mu.Lock()
	written := d.unsynced
	d.unsynced = nil
	d.mu.Unlock()
	time.Sleep(time.Millisecond)
	d.durable.add(written...)
	return nil
}

func (*destination) Close() error { return nil }
