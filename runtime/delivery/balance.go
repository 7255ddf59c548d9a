package delivery

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
)

const (
	// A member's patience is how long its destination may be silent before the batch goes to another member. It
	// starts at firstPatience and doubles after each such timeout, so that a destination which is only slow gets
	// enough time in the end.
	firstPatience = 3 * time.Second
	lastPatience  = 20 * time.Second
	// restsPerHang is the pause after a timeout or a refusal, as a multiple of the patience. The pause ends early
	// if no other member works.
	restsPerHang = 6
	// pollPeriod is how often a waiting member checks its destination and the other members.
	pollPeriod = time.Second
)

// balancer is a load_balance step. It hands each batch to whichever member is free. A member that fails hands back what
// it has not delivered, and pauses.
type balancer struct {
	graph *flow.Graph
	// fresh has the batches that no member has tried yet.
	fresh chan *batch.Batch
	// owed counts the unfinished batches. drained is closed when the input has ended (isClosed) and none is left.
	owed     sync.WaitGroup
	drained  chan struct{}
	isClosed atomic.Bool
	// healthy counts the members that have not failed since their last delivery, and usable those whose last
	// error was not Fatal.
	healthy, usable atomic.Int32

	mu sync.Mutex
	// returned has the batches that members have handed back.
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
	for {
		b, _ := in.take(nil)
		if b == nil {
			break
		}
		lb.owed.Add(1)
		lb.fresh <- b
	}
	lb.isClosed.Store(true)
	lb.owed.Wait()
	close(lb.drained)
}

// take implements supply. It prefers a batch that was handed back, so that such batches cannot pile up.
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

// member is a connection's state as a part of a balancer. A connection outside any balancer has a nil member, on which
// the methods that a connection calls do nothing special.
type member struct {
	balancer            *balancer
	sink                *Sink
	patience            time.Duration
	isHealthy, isUsable bool
}

// owe changes the balancer's count of unfinished batches.
func (m *member) owe(batches int) {
	if m != nil {
		m.balancer.owed.Add(batches)
	}
}

// countReceived counts events as received by this member's sink. It is called when they are delivered or dead letters,
// since until then they might still go to another member.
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

// watch runs one call of the Writer. It cancels the call, and gives errHung, if the destination is silent for longer
// than the member's patience while another member works.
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
	answers := c.answers.Load()
	answered := time.Now()
	polls := time.Tick(pollPeriod)
	for {
		select {
		case <-ctx.Done():
			return
		case <-polls:
		}
		latest := c.answers.Load()
		if latest != answers {
			answers = latest
			answered = time.Now()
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
	// The failed events have gone to other members, so only new events can show whether this sink works again.
	m.sink.component.StopRetrying()
	if !m.hasHealthyPeer() {
		// Nobody else takes the events, so this sink holds up what feeds it.
		m.sink.busy.Add(1)
		defer m.sink.busy.Add(-1)
	}
	isOver := m.sleep(c.pauses.After(err))
	// Each timeout or refusal delays a batch by seconds, so those errors get a longer pause.
	if !errors.Is(err, errHung) && !driver.IsRefusal(err) {
		return
	}
	end := time.Now().Add(restsPerHang * m.patience)
	for !isOver && time.Now().Before(end) && m.hasHealthyPeer() {
		isOver = m.sleep(pollPeriod)
	}
}

// sleep pauses, and reports whether the balancer has drained or the sink has given up. A stop cuts the pause short,
// since events from a disk buffer need no more attempts then, and should not delay the exit.
func (m *member) sleep(pause time.Duration) (isOver bool) {
	var stopping <-chan struct{}
	if g := m.balancer.graph; g.Stopping.Err() == nil {
		stopping = g.Stopping.Done()
	} else {
		pause = min(pause, pollPeriod)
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
