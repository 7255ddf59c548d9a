package flow

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// balancer hands each batch to whichever sink is free. A sink that fails hands its batch back, and rests.
type balancer struct {
	work, returned chan *batch
	// undelivered counts the batches that have entered work, and may come back.
	undelivered sync.WaitGroup
	drained     chan struct{}
	// usable counts the sinks that are not resting after an error that a retry seldom cures.
	usable atomic.Int32
}

// LoadBalance gives a target that sends each batch to one of the sinks.
func (g *Graph) LoadBalance(sinks ...*Sink) Target {
	if len(sinks) == 1 {
		return sinks[0]
	}
	var owners []*Component
	for _, s := range sinks {
		owners = append(owners, s.component)
	}
	in := g.newQueue(sinks[0].gatherSize(), owners...)
	lb := &balancer{work: make(chan *batch), returned: make(chan *batch, len(sinks)), drained: make(chan struct{})}
	lb.usable.Store(int32(len(sinks)))
	for _, s := range sinks {
		s.queues = append(s.queues, in)
		s.serve(lb.serve)
	}
	g.spawn(func() {
		for b := in.take(); b != nil; b = in.take() {
			lb.undelivered.Add(1)
			lb.work <- b
		}
		lb.undelivered.Wait()
		close(lb.drained)
	})
	return in
}

// next prefers a batch that has come back, so that there are never more of those than sinks.
func (lb *balancer) next() (b *batch) {
	select {
	case b = <-lb.returned:
		return b
	default:
	}
	select {
	case b = <-lb.returned:
	case b = <-lb.work:
	case <-lb.drained:
	}
	return b
}

func (lb *balancer) serve(c *connection) {
	rest, s := newBackOff(), c.sink
	c.worker.hasStandIn = true
	for b := lb.next(); b != nil; b = lb.next() {
		var err error
		count := int64(len(b.Events))
		if s.component.offerToTaps(b); s.failed.Load() {
			b.release()
		} else if err = c.deliver(b); err == nil {
			s.component.received.Add(count)
			rest.Reset()
		} else if b.spooled && s.component.graph.reading.Err() != nil {
			b.release()
		} else if lb.standBy(s, b, err, rest.NextBackOff()) {
			continue
		}
		lb.undelivered.Done()
	}
}

// standBy hands a batch back and rests. It reports false if no sink is left to take it.
func (lb *balancer) standBy(s *Sink, b *batch, err error, pause time.Duration) bool {
	if !errors.Is(err, errUnavailable) {
		if lb.usable.Add(-1) == 0 {
			s.fail(err)
			b.release()
			return false
		}
		defer lb.usable.Add(1)
		s.component.Trouble(fmt.Errorf("down, so the other sinks take its share: %w", err))
	}
	lb.returned <- b
	s.busy.Add(1)
	defer s.busy.Add(-1)
	select {
	case <-time.After(pause):
	case <-lb.drained:
	}
	return true
}
