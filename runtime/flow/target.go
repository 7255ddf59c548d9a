package flow

import (
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Target is where events can be sent: a stage, a topic, a sink or one of their variants.
//
// Every sender attaches before the program starts, and detaches when it has sent its last batch. A target
// ends when it has drained after its last sender, so a graph without cycles shuts down in order.
type Target interface {
	Attach()
	// Push shares the batch with the target. It blocks while the target is full.
	Push(b *batch.Batch)
	Detach()
	// Owners gives the components that its events go to.
	Owners() []*Component
}

// inboxDepth is small: a queue only has to cover scheduling, and a deeper one would push batches out of
// the cache.
const inboxDepth = 4

// Inbox is a Target that queues its batches in a channel.
type Inbox struct {
	// Batches is closed when the last sender has detached.
	Batches chan *batch.Batch
	senders atomic.Int32
	owners  []*Component
}

// NewInbox returns an Inbox that stays open at least until the graph starts.
func (g *Graph) NewInbox(depth int, owners ...*Component) *Inbox {
	in := &Inbox{Batches: make(chan *batch.Batch, depth), owners: owners}
	for _, c := range owners {
		c.Report(func(status *telemetry.ComponentStatus) { status.Queued += int64(len(in.Batches)) })
	}
	g.hold(in)
	return in
}

// Owners implements Target.
func (in *Inbox) Owners() []*Component { return in.owners }

// Attach implements Target.
func (in *Inbox) Attach() { in.senders.Add(1) }

// TryAttach implements Joinable.
func (in *Inbox) TryAttach() bool {
	for senders := in.senders.Load(); senders > 0; senders = in.senders.Load() {
		isAdded := in.senders.CompareAndSwap(senders, senders+1)
		if isAdded {
			return true
		}
	}
	return false
}

// Push implements Target.
func (in *Inbox) Push(b *batch.Batch) {
	b.Share()
	in.Batches <- b
}

// Detach implements Target.
func (in *Inbox) Detach() {
	senders := in.senders.Add(-1)
	if senders == 0 {
		close(in.Batches)
	}
}

// gate counts the batches that enter or leave a component without passing one of its workers, which would count them.
type gate struct {
	Target
	component *Component
	isEntry   bool
}

// Subscriber gives the Target through which a topic feeds a subscribing pipeline. target is that pipeline's first
// stage.
func (g *Graph) Subscriber(name string, target Target) Target {
	c := g.Component(name)
	exit := c.exit(target)
	entry := g.newDoorway(&gate{Target: exit, component: c, isEntry: true})
	lossless := exit
	queue, drops := target.(*dropping)
	if drops {
		lossless = queue.target // a dead letter must not leave its file only to be dropped
	}
	entrance := g.EntranceOfEvents(entry, func(b *batch.Batch) { c.Receive(b, lossless.Push) })
	g.AddEntrance(Address{Component: name, At: deadletter.AtPipeline}, entrance)
	return entry
}

// exit wraps a target of another component, so that what is pushed to it counts as sent by c.
func (c *Component) exit(target Target) Target {
	leaves := c.Precede(target.Owners()...)
	if leaves {
		return &gate{Target: target, component: c}
	}
	return target
}

func (g *gate) Owners() []*Component { return []*Component{g.component} }

func (g *gate) Push(b *batch.Batch) {
	if g.isEntry {
		g.component.Receive(b, g.Target.Push)
	} else {
		g.component.CountSent(len(b.Events), b.Bytes)
		g.Target.Push(b)
	}
}
