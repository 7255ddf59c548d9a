package flow

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// balancer hands each batch to whichever sink is free. A sink that fails hands its batch back, and rests.
type balancer struct {
	work chan *batch
	// undelivered counts the batches that have entered work, and may come back.
	undelivered sync.WaitGroup
	drained     chan struct{}
	up          atomic.Int32
}

// LoadBalance gives a target that sends each batch to one of the sinks.
func (g *Graph) LoadBalance(sinks ...*Sink) Target {
	in := g.newInbox(inboxDepth)
	lb := &balancer{work: make(chan *batch), drained: make(chan struct{})}
	lb.up.Store(int32(len(sinks)))
	for _, s := range sinks {
		s.inboxes = append(s.inboxes, in)
		s.serve(lb.serve)
	}
	g.spawn(func() {
		for b := range in.batches {
			lb.undelivered.Add(1)
			lb.work <- b
		}
		lb.undelivered.Wait()
		close(lb.drained)
	})
	return in
}

func (lb *balancer) serve(c *connection) {
	rest := backoff.NewExponentialBackOff()
	for {
		var b *batch
		select {
		case b = <-lb.work:
		case <-lb.drained:
			return
		}
		if c.sink.failed.Load() {
			b.release()
		} else if err := c.deliver(b); err == nil {
			rest.Reset()
		} else if lb.up.Add(-1) == 0 {
			c.sink.fail(err)
			b.release()
		} else {
			c.sink.component.Log.Warn("down, so the other sinks take its share", "error", err)
			lb.work <- b
			select {
			case <-time.After(rest.NextBackOff()):
			case <-lb.drained:
			}
			lb.up.Add(1)
			continue
		}
		lb.undelivered.Done()
	}
}
