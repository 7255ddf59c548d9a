package flow

import (
	"sync"
	"sync/atomic"
)

// Target is where events can be sent: a stage, a topic, a sink or one of their variants.
//
// Every sender attaches before the program starts, and detaches when it has sent its last batch. A target
// ends when it has drained after its last sender, so a graph without cycles shuts down in order.
type Target interface {
	attach()
	// push shares the batch with the target. It blocks while the target is full.
	push(b *batch)
	detach()
	// owners gives the components that its events go to.
	owners() []*Component
}

// inboxDepth is small: a queue only has to cover scheduling, and a deeper one would push batches out of
// the cache.
const inboxDepth = 4

type inbox struct {
	batches    chan *batch
	senders    atomic.Int32
	components []*Component
}

// newInbox returns an inbox that stays open at least until the graph starts.
func (g *Graph) newInbox(depth int, owners ...*Component) *inbox {
	in := &inbox{batches: make(chan *batch, depth), components: owners}
	for _, c := range owners {
		c.inboxes = append(c.inboxes, in)
	}
	g.hold(in)
	return in
}

func (in *inbox) owners() []*Component { return in.components }

func (in *inbox) attach() { in.senders.Add(1) }

func (in *inbox) push(b *batch) {
	b.share()
	in.batches <- b
}

func (in *inbox) detach() {
	if in.senders.Add(-1) == 0 {
		close(in.batches)
	}
}

// Topic gives every batch to every subscriber.
type Topic struct {
	component   *Component
	subscribers []Target
	publishers  atomic.Int32
}

// Topic adds a topic.
func (g *Graph) Topic(name string, subscribers ...Target) *Topic {
	t := &Topic{component: g.Component(name), subscribers: subscribers}
	for _, subscriber := range subscribers {
		t.component.link(subscriber)
		subscriber.attach()
	}
	g.hold(t)
	return t
}

func (t *Topic) attach() { t.publishers.Add(1) }

func (t *Topic) owners() []*Component { return []*Component{t.component} }

func (t *Topic) push(b *batch) { t.component.receive(b, t.share) }

// share counts an event as sent once, however many subscribers get it.
func (t *Topic) share(b *batch) {
	if len(t.subscribers) == 0 {
		t.component.filtered.Add(int64(len(b.Events)))
		return
	}
	t.component.countSent(b)
	for _, subscriber := range t.subscribers {
		subscriber.push(b)
	}
}

func (t *Topic) detach() {
	if t.publishers.Add(-1) == 0 {
		for _, subscriber := range t.subscribers {
			subscriber.detach()
		}
	}
}

// turnstile lets workers send in the order in which they took their input.
type turnstile struct {
	mu              sync.Mutex
	changed         sync.Cond
	issued, serving uint64
}

func newTurnstile() *turnstile {
	t := new(turnstile)
	t.changed.L = &t.mu
	return t
}

// ticket is a place in a turnstile's line. The zero ticket never waits.
type ticket struct {
	line   *turnstile
	number uint64
}

// issue must be called by one goroutine at a time.
func (t *turnstile) issue() ticket {
	t.issued++
	return ticket{t, t.issued - 1}
}

func (t ticket) wait() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	for t.line.serving != t.number {
		t.line.changed.Wait()
	}
	t.line.mu.Unlock()
}

// leave must follow wait.
func (t ticket) leave() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	t.line.serving++
	t.line.mu.Unlock()
	t.line.changed.Broadcast()
}
