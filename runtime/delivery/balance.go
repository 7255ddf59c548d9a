package delivery

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

// A member that gives no answer loses its batch to the others. Its patience doubles each time, so that one
// which is only slow soon gets its share again.
const (
	firstPatience = 3 * time.Second
	lastPatience  = 20 * time.Second
	// restsPerHang is how many times its patience a hung member sits out, while another works.
	restsPerHang = 6
	glancePeriod = time.Second
)

// balancer hands each batch to whichever sink is free. A sink that fails hands back what it has not
// delivered, and rests.
type balancer struct {
	graph *flow.Graph
	fresh chan *batch.Batch
	// owed counts the batches that members have or may get. drained is closed after the last.
	owed     sync.WaitGroup
	drained  chan struct{}
	isClosed atomic.Bool
	// healthy counts the members that have not failed since their last delivery, and usable those whose last
	// error was not Fatal.
	healthy, usable atomic.Int32

	mu       sync.Mutex
	returned []*batch.Batch
	// hasReturned has a token while returned may not be empty.
	hasReturned chan struct{}
}

// LoadBalance gives a target that sends each batch to one of the sinks.
func LoadBalance(g *flow.Graph, sinks ...*Sink) flow.Target {
	if len(sinks) == 1 {
		return sinks[0]
	}
	var owners []*flow.Component
	for _, s := range sinks {
		owners = append(owners, s.component)
	}
	in := newQueue(sinks[0].gatherSize(), owners...)
	lb := &balancer{graph: g, fresh: make(chan *batch.Batch), drained: make(chan struct{}), hasReturned: make(chan struct{}, 1)}
	lb.healthy.Store(int32(len(sinks)))
	lb.usable.Store(int32(len(sinks)))
	for _, s := range sinks {
		s.queues = append(s.queues, in)
		s.serve(lb, &member{balancer: lb, sink: s, patience: firstPatience, isHealthy: true, isUsable: true})
	}
	g.Go(func() { lb.dispatch(in) })
	return in
}

func (lb *balancer) dispatch(in *queue) {
	for b, _ := in.take(nil); b != nil; b, _ = in.take(nil) {
		lb.owed.Add(1)
		lb.fresh <- b
	}
	lb.isClosed.Store(true)
	lb.owed.Wait()
	close(lb.drained)
}

// take prefers a batch that has come back, so that those stay few.
func (lb *balancer) take(alarm <-chan time.Time) (b *batch.Batch, isOpen bool) {
	for {
		b = lb.takeReturned()
		if b != nil {
			return b, true
		}
		select {
		case b = <-lb.fresh:
			return b, true
		case <-alarm:
			return nil, true
		case <-lb.drained:
			return nil, false
		case <-lb.hasReturned:
		}
	}
}

func (lb *balancer) hasEnded() bool { return lb.isClosed.Load() }

func (lb *balancer) takeReturned() *batch.Batch {
	lb.mu.Lock()
	defer lb.mu.Unlock()
	if len(lb.returned) == 0 {
		return nil
	}
	b := lb.returned[0]
	lb.returned = lb.returned[1:]
	if len(lb.returned) > 0 {
		wake(lb.hasReturned)
	}
	return b
}

func (lb *balancer) putReturned(b *batch.Batch) {
	lb.owed.Add(1)
	lb.mu.Lock()
	defer lb.mu.Unlock()
	lb.returned = append(lb.returned, b)
	wake(lb.hasReturned)
}

// member is one connection's place in a balancer. A nil member stands for a connection that is on its own.
type member struct {
	balancer            *balancer
	sink                *Sink
	patience            time.Duration
	isHealthy, isUsable bool
}

func (m *member) owe(batches int) {
	if m != nil {
		m.balancer.owed.Add(batches)
	}
}

// countReceived counts events only once they are this member's for good.
func (m *member) countReceived(events int) {
	if m != nil {
		m.sink.component.Received.Add(int64(events))
	}
}

func (m *member) noteAcceptance() {
	if m != nil {
		setCounted(&m.isHealthy, true, &m.balancer.healthy)
		setCounted(&m.isUsable, true, &m.balancer.usable)
	}
}

// setCounted sets a member's flag, and keeps the count of the members that have it.
func setCounted(flag *bool, to bool, count *atomic.Int32) {
	switch {
	case to && !*flag:
		count.Add(1)
	case !to && *flag:
		count.Add(-1)
	}
	*flag = to
}

func (m *member) hasHealthyPeer() bool {
	if m == nil {
		return false
	}
	peers := m.balancer.healthy.Load()
	if m.isHealthy {
		peers--
	}
	return peers > 0
}

// handBack offers the other members the events of a batch that this one could not deliver. It reports false
// if no sink is left that could take them.
func (m *member) handBack(b *batch.Batch, events []event.Event, err error) bool {
	if m == nil {
		return false
	}
	setCounted(&m.isHealthy, false, &m.balancer.healthy)
	setCounted(&m.isUsable, !isFatal(err), &m.balancer.usable)
	if m.balancer.usable.Load() == 0 {
		return false
	}
	if isFatal(err) {
		m.sink.component.Trouble(fmt.Errorf("down, so the other sinks take its share: %w", err))
	}
	switch len(events) {
	case 0:
	case len(b.Events):
		b.Share()
		m.balancer.putReturned(b)
	default:
		m.balancer.putReturned(b.NewPart(events))
	}
	return true
}

var errHung = errors.New("it gives no answer, so the other sinks take its share")

// watch runs a call of the Writer, and ends it if the destination is silent while another works.
func (m *member) watch(ctx context.Context, c *connection, write func(context.Context) error) error {
	if m == nil {
		return write(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { m.awaitSilence(ctx, c, cancel) })
	err := write(ctx)
	cancel(nil)
	watching.Wait()
	if err != nil && errors.Is(context.Cause(ctx), errHung) {
		m.patience = min(2*m.patience, lastPatience)
		return errHung
	}
	return err
}

func (m *member) awaitSilence(ctx context.Context, c *connection, cancel context.CancelCauseFunc) {
	answers, answered := c.answers.Load(), time.Now()
	for glances := time.Tick(glancePeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-glances:
		}
		if latest := c.answers.Load(); latest != answers {
			answers, answered = latest, time.Now()
		}
		if time.Since(answered) >= m.patience && m.hasHealthyPeer() {
			cancel(errHung)
			return
		}
	}
}

// rest keeps a member that has failed from taking the next batch at once.
func (m *member) rest(c *connection, err error) {
	if m == nil || errors.Is(err, errLeft) || m.sink.failed.Load() {
		return
	}
	// Its events have gone to the others, so only new ones could show that it works again.
	defer m.sink.component.LetTroubleLapse()
	if !m.hasHealthyPeer() {
		// Nobody else takes the events, so this sink holds up what feeds it.
		m.sink.busy.Add(1)
		defer m.sink.busy.Add(-1)
	}
	isOver := m.sleep(c.pauses.After(err))
	// A hang or a refusal costs a batch some seconds, so the next try waits for longer.
	if !errors.Is(err, errHung) && !isRefusal(err) {
		return
	}
	for end := time.Now().Add(restsPerHang * m.patience); !isOver && time.Now().Before(end) && m.hasHealthyPeer(); {
		isOver = m.sleep(glancePeriod)
	}
}

// sleep reports whether there is nothing left to rest for. A stop cuts it short, in case the events that wait
// may be left on disk.
func (m *member) sleep(pause time.Duration) (isOver bool) {
	var stopping <-chan struct{}
	if g := m.balancer.graph; g.Stopping.Err() == nil {
		stopping = g.Stopping.Done()
	} else {
		pause = min(pause, glancePeriod)
	}
	select {
	case <-time.After(pause):
	case <-stopping:
	case <-m.balancer.drained:
		return true
	case <-m.sink.givingUp.Done():
		return true
	}
	return false
}
