package telemetry

import (
	"slices"
	"sync"

	"github.com/pipec-dev/pipec/runtime/event"
)

// tapBytes is what a tap may have waiting, before it misses events.
const tapBytes = 4 << 20

// Tap collects copies of the events that enter a component, for one reader. If the reader falls behind, the tap skips
// events, so that it never slows the component.
type Tap struct {
	// Ready has a token while there is something to Take.
	Ready     chan struct{}
	component *Component

	mu     sync.Mutex
	lines  []byte
	missed int
}

// Tap starts to copy the events that the component is offered.
func (c *Component) Tap() *Tap {
	t := &Tap{Ready: make(chan struct{}, 1), component: c}
	c.editTaps(func(taps []*Tap) []*Tap { return append(taps, t) })
	return t
}

// editTaps replaces the list of taps with an edited copy, so that workers can read the list without a lock.
func (c *Component) editTaps(edit func([]*Tap) []*Tap) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var taps []*Tap
	if old := c.taps.Load(); old != nil {
		taps = slices.Clone(*old)
	}
	c.taps.Store(new(edit(taps)))
}

// Close ends the copying.
func (t *Tap) Close() {
	isThis := func(other *Tap) bool { return other == t }
	t.component.editTaps(func(taps []*Tap) []*Tap { return slices.DeleteFunc(taps, isThis) })
}

// IsTapped reports whether the component has a tap. It is cheap enough to ask for each event.
func (c *Component) IsTapped() bool {
	taps := c.taps.Load()
	return taps != nil && len(*taps) > 0
}

// OfferToTaps shows the component's taps the events that enter it.
func (c *Component) OfferToTaps(events []event.Event) {
	if taps := c.taps.Load(); taps != nil {
		for _, t := range *taps {
			t.offer(events)
		}
	}
}

func (t *Tap) offer(events []event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) >= tapBytes {
		t.missed += len(events)
		t.component.Counter("tap_missed_events").Add(len(events))
		return
	}
	for i := range events {
		t.lines = append(t.lines, events[i].JSON...)
		t.lines = append(t.lines, '\n')
	}
	select {
	case t.Ready <- struct{}{}:
	default:
	}
}

// Take gives the events since the last call, one on each line, and how many were missed after them. The tap
// reuses the memory of spare, which is typically the previous result.
func (t *Tap) Take(spare []byte) (lines []byte, missed int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines = t.lines
	missed = t.missed
	t.lines = spare[:0]
	t.missed = 0
	return lines, missed
}
