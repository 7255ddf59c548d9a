package flow

import (
	"sync/atomic"
)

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
