package flow

import (
	"slices"
	"sync/atomic"
	"time"
)

// traffic counts a component's events. After a drain, received and created add up to sent, filtered and
// summarized, with the counters of dead letters and dropped events.
type traffic struct {
	received, created, sent, sentBytes, filtered, summarized atomic.Int64
	// waiting counts the senders that are handing it a batch, and moved is when that last changed.
	waiting, moved, waited atomic.Int64
}

// tally is a worker's part of a component's traffic, until its batch ends.
type tally struct{ received, created, sent, filtered, summarized int64 }

func (t *tally) addTo(c *Component) {
	for i, total := range [...]*atomic.Int64{&c.received, &c.created, &c.sent, &c.filtered, &c.summarized} {
		if n := [...]int64{t.received, t.created, t.sent, t.filtered, t.summarized}[i]; n != 0 {
			total.Add(n)
		}
	}
	*t = tally{}
}

// account takes how many things became of one event.
func (t *tally) account(outcomes int64) {
	if outcomes == 0 {
		t.filtered++
	} else {
		t.created += outcomes - 1
	}
}

func (c *Component) countSent(b *batch) {
	c.sent.Add(int64(len(b.Events)))
	c.sentBytes.Add(int64(b.Bytes))
}

var epoch = time.Now()

func clock() int64 { return int64(time.Since(epoch)) }

// receive counts a batch that enters a component, and the time until hand has taken it.
func (c *Component) receive(b *batch, hand func(*batch)) {
	c.received.Add(int64(len(b.Events)))
	c.offerToTaps(b)
	start := clock()
	if c.waiting.Add(1) == 1 {
		c.moved.Store(start)
	}
	hand(b)
	end := clock()
	c.moved.Store(end)
	c.waiting.Add(-1)
	c.waited.Add(end - start)
}

// link notes, while the graph is being wired, that a component sends to a target. It reports whether that
// is outside the component.
func (c *Component) link(target Target) (leaves bool) {
	for _, other := range target.owners() {
		if leaves = other != c; leaves && !slices.Contains(c.next, other) {
			c.next = append(c.next, other)
		}
	}
	return leaves
}

// gate counts what passes into or out of a component, where no worker does.
type gate struct {
	Target
	component *Component
	isEntry   bool
}

// Subscriber gives the entry of a pipeline that subscribes.
func (g *Graph) Subscriber(name string, target Target) Target {
	c := g.Component(name)
	return &gate{c.exit(target), c, true}
}

func (c *Component) exit(target Target) Target {
	if c.link(target) {
		return &gate{target, c, false}
	}
	return target
}

func (g *gate) owners() []*Component { return []*Component{g.component} }

func (g *gate) push(b *batch) {
	if g.isEntry {
		g.component.receive(b, g.Target.push)
	} else {
		g.component.countSent(b)
		g.Target.push(b)
	}
}
