package flow

import (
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
