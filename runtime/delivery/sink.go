// Package delivery is the core's side of a sink. It retries a bad destination for ever, sets a bad event
// aside alone, and acknowledges what is synced.
package delivery

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/deadletter"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Writes gather between syncs for a few times as long as a sync takes, since senders wait meanwhile.
// The first write after a silence is synced at once.
const (
	pausePerSync = 4
	longestPause = 4 * time.Millisecond
	// shortestPause is about what a sleep itself takes.
	shortestPause = 200 * time.Microsecond
)

const (
	localGatherSize = batch.ChunkSize / 2
	// gatherFraction bounds a call of a Writer by limits.memory.
	gatherFraction = 32
	// descriptorsPerConnection covers a socket or a file, and one that is being opened or synced.
	descriptorsPerConnection = 2
	// spoolGrace is how long a call in progress may go on at a stop, where its events are safe on disk.
	spoolGrace = 5 * time.Second
)

// Sink is a driver with its connections. As a flow.Target it has one, and keeps the order.
type Sink struct {
	*queue
	component *flow.Component
	driver    driver.Sink
	letters   *deadletter.Queue
	costs     *telemetry.Costs
	// leaving ends when the sink should no longer wait for a reply about events that are safe on disk.
	// givingUp ends when it should no longer wait at all.
	leaving, givingUp context.Context //nolint:containedctx // they span the sink's life, not a call

	connections sync.WaitGroup
	mu          sync.Mutex
	unsynced    []*ack.Ack
	written     chan struct{}
	failed      atomic.Bool
	record      record
	// rejectedInARow counts the events that have become dead letters since it last delivered one.
	rejectedInARow atomic.Int64

	// These tell what is stuck. busy counts the connections that have work, and calls those that finished some.
	queues      []*queue
	busy, calls atomic.Int64
	stall       stall
}

// NewSink adds a sink to a graph.
func NewSink(g *flow.Graph, name string, destination driver.Sink) *Sink {
	s := &Sink{component: g.Component(name), driver: destination, letters: g.Letters(), written: make(chan struct{}, 1)}
	s.costs = s.component.SentCosts()
	s.givingUp = g.GivingUp
	if s.letters == nil {
		s.givingUp = g.Abandoning // it is the dead letters' file, which takes what the others give up
	}
	var leave context.CancelFunc
	s.leaving, leave = context.WithCancel(s.givingUp)
	context.AfterFunc(g.Stopping, func() { time.AfterFunc(min(spoolGrace, g.DrainTimeout/2), leave) })
	s.queue = s.connect()
	g.AddEntrance(flow.Address{Component: name, At: deadletter.AtSink}, g.EntranceOfEvents(s.queue, s.Push))
	if keeper, keepsState := destination.(state.Keeper); keepsState {
		g.State.Claim(name, keeper.Keeps())
	}
	s.component.OnStart(func() error { return destination.Open(s.component.Host) })
	s.component.Warning(s.describeRejections)
	g.Watch(s)
	g.Go(s.syncUntilDrained)
	return s
}

// Connection gives a target with a connection of its own, for one worker of a parallel stage.
func (s *Sink) Connection() flow.Target { return s.connect() }

func (s *Sink) connect() *queue {
	q := newQueue(s.gatherSize(), s.component)
	s.queues = append(s.queues, q)
	s.serve(q, nil)
	return q
}

func (s *Sink) gatherSize() int {
	size := localGatherSize
	if remote, ok := s.driver.(driver.Remote); ok {
		size = remote.GatherSize()
	}
	return min(size, int(s.component.Limits.Memory/gatherFraction))
}

// serve adds a connection. team is nil unless it is a member of a load balancer.
func (s *Sink) serve(from supply, team *member) {
	c := newConnection(s, from, team)
	s.component.Descriptors.Reserve(descriptorsPerConnection)
	s.connections.Add(1)
	// The sink's first connection takes dead letters that come back, for as long as any other is at work.
	first := s.queue
	if first != nil {
		first.Attach()
	}
	s.component.Graph.Go(func() {
		defer s.connections.Done()
		if first != nil {
			defer first.Detach()
		}
		c.run()
	})
}

// settleAfterSync takes over the caller's branch of an Ack.
func (s *Sink) settleAfterSync(owed *ack.Ack) {
	s.mu.Lock()
	s.unsynced = append(s.unsynced, owed)
	s.mu.Unlock()
	wake(s.written)
}

// call runs something that waits for the destination.
func (s *Sink) call(f func() error) error {
	s.busy.Add(1)
	defer s.busy.Add(-1)
	defer s.calls.Add(1)
	return f()
}

func (s *Sink) fail(err error) {
	hadFailed := s.failed.Swap(true)
	if !hadFailed {
		s.component.Fail(err)
	}
}

func (s *Sink) syncUntilDrained() {
	go func() {
		s.connections.Wait()
		close(s.written)
	}()
	var acks []*ack.Ack
	_, isRemote := s.driver.(driver.Remote)
	for range s.written {
		s.mu.Lock()
		acks, s.unsynced = s.unsynced, acks[:0]
		s.mu.Unlock()
		start := time.Now()
		if err := s.call(s.sync); err != nil {
			s.fail(err)
		}
		pause := min(pausePerSync*time.Since(start), longestPause)
		if !s.failed.Load() {
			for _, owed := range acks {
				owed.Settle()
			}
		}
		clear(acks)
		if !isRemote && pause >= shortestPause {
			time.Sleep(pause)
		}
	}
	if err := s.call(s.driver.Close); err != nil {
		s.fail(err)
	}
}

// sync tries again only where it could not begin. After a failed fsync, nobody knows what is on the disk.
func (s *Sink) sync() error {
	const pause = 100 * time.Millisecond
	err := s.driver.Sync()
	for budget.IsDescriptorShortage(err) {
		retry.Note(s.component.Component, err)
		if gaveUp := retry.Sleep(s.component.Graph.Abandoning, pause); gaveUp != nil {
			return err
		}
		err = s.driver.Sync()
		if err == nil {
			s.component.Recovered()
		}
	}
	return err
}

// describeRejections gives a warning while the sink makes a dead letter of every event, and otherwise "".
func (s *Sink) describeRejections() string {
	// Fewer may well be bad events, if the sink has delivered others.
	const suspicious = 10
	rejected := s.rejectedInARow.Load()
	if rejected == 0 || rejected < suspicious && s.record.acceptances.Load() > 0 {
		return ""
	}
	return fmt.Sprintf("it delivers nothing: its last %d events have all become dead letters", rejected)
}

// stall follows whether a sink is making progress.
type stall struct {
	calls   int64
	periods int
}

// Observe implements flow.Watched. It names a sink that has finished nothing for two periods.
func (s *Sink) Observe() {
	c, calls := s.component, s.calls.Load()
	if calls != s.stall.calls || s.busy.Load() == 0 {
		if s.stall.periods > 1 {
			c.Log.Info("this sink takes events again")
		}
		s.stall = stall{calls: calls}
		c.Stalled.Store(false)
		return
	}
	s.stall.periods++
	if s.stall.periods == 2 {
		c.Stalled.Store(true)
		log := c.Log
		trouble := c.LastTrouble()
		if trouble != nil {
			log = log.With("last_error", trouble)
		}
		log.Warn("this sink takes no events, and holds up what feeds it")
	}
}

// Stuck implements flow.Watched.
func (s *Sink) Stuck() string {
	pending := int(s.busy.Load() + s.record.heldBatches.Load())
	for _, q := range s.queues {
		pending += len(q.Batches)
	}
	if pending == 0 {
		return ""
	}
	return fmt.Sprintf("%s is stuck with %d batches pending", s.component.Name, pending)
}
