package flow

import (
	"slices"
	"sync"
)

// tapBytes is what a tap may have waiting, before it misses events.
const tapBytes = 4 << 20

// Tap is a copy of the events that enter a component. It never holds anything up.
type Tap struct {
	// Ready has a token while there is something to Take.
	Ready     chan struct{}
	component *Component

	mu     sync.Mutex
	lines  []byte
	missed int
}

// Tap starts to copy the events that enter a topic, a subscriber or a sink. It gives nil for any other name.
func (g *Graph) Tap(name string) *Tap {
	c := g.byName[name]
	if c == nil || c.routes != nil || c.runsInSource {
		return nil
	}
	t := &Tap{Ready: make(chan struct{}, 1), component: c}
	c.editTaps(func(taps []*Tap) []*Tap { return append(taps, t) })
	return t
}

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
	t.component.editTaps(func(taps []*Tap) []*Tap { return slices.DeleteFunc(taps, func(other *Tap) bool { return other == t }) })
}

func (c *Component) offerToTaps(b *batch) {
	if taps := c.taps.Load(); taps != nil {
		for _, t := range *taps {
			t.offer(b)
		}
	}
}

func (t *Tap) offer(b *batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.lines) >= tapBytes {
		t.missed += len(b.Events)
		t.component.Counter("tap_missed_events").Add(len(b.Events))
		return
	}
	for i := range b.Events {
		t.lines = append(append(t.lines, b.Events[i].JSON...), '\n')
	}
	select {
	case t.Ready <- struct{}{}:
	default:
	}
}

// Take gives the events since the last call, one on each line, and how many were missed after them. It
// keeps spare for the next ones.
func (t *Tap) Take(spare []byte) (lines []byte, missed int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines, missed, t.lines, t.missed = t.lines, t.missed, spare[:0], 0
	return lines, missed
}
