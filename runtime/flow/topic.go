package flow

import (
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// topic gives every batch to every subscriber.
type topic struct {
	component   *Component
	subscribers []Target
	publishers  atomic.Int32
}

// Topic adds a topic.
func (g *Graph) Topic(name string, subscribers ...Target) Target {
	t := &topic{component: g.Component(name), subscribers: subscribers}
	for _, subscriber := range subscribers {
		t.component.Precede(subscriber.Owners()...)
		subscriber.Attach()
	}
	g.hold(t)
	return t
}

func (t *topic) Attach() { t.publishers.Add(1) }

func (t *topic) Owners() []*Component { return []*Component{t.component} }

func (t *topic) Push(b *batch.Batch) { t.component.Receive(b, t.share) }

// share counts an event as sent once, however many subscribers get it.
func (t *topic) share(b *batch.Batch) {
	if len(t.subscribers) == 0 {
		t.component.Filtered.Add(int64(len(b.Events)))
		return
	}
	t.component.CountSent(len(b.Events), b.Bytes)
	for _, subscriber := range t.subscribers {
		subscriber.Push(b)
	}
}

func (t *topic) Detach() {
	publishers := t.publishers.Add(-1)
	if publishers > 0 {
		return
	}
	for _, subscriber := range t.subscribers {
		subscriber.Detach()
	}
}
