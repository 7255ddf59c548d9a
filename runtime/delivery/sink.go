// Package delivery is the core's side of a sink. It retries a bad destination for ever, sets a bad event
// aside alone, and acknowledges what is synced.
package delivery

import (
	"context"
	"fmt"
	"strings"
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

// A local sink pauses after each sync, so that more writes share the next one. The pause is short, since senders
// wait for their acknowledgements meanwhile.
const (
	// pausePerSync is the pause as a multiple of the time that the sync took. longestPause bounds it.
	pausePerSync = 4
	longestPause = 4 * time.Millisecond
	// shortestPause is about the overhead of a sleep. A shorter pause is skipped.
	shortestPause = 200 * time.Microsecond
)

const (
	// localGatherSize is how many bytes of events suit one write to a sink that is not a driver.Remote.
	localGatherSize = batch.ChunkSize / 2
	// One call of a Writer gathers at most limits.memory divided by gatherFraction.
	gatherFraction = 32
	// descriptorsPerConnection covers a socket or a file, and one that is being opened or synced.
	descriptorsPerConnection = 2
	// spoolGrace is how long a write may go on after a stop, if its events are safe in a disk buffer.
	spoolGrace = 5 * time.Second
)

// Sink runs a driver.Sink. As a flow.Target it sends through one connection, and so keeps the order. Connection and
// LoadBalance add more connections.
type Sink struct {
	*queue
	component *flow.Component
	driver    driver.Sink
	letters   *deadletter.Queue
	// sizes has the bytes delivered for each source type. They are reported only for the sinks of the spec: the
	// events that go into a Kafka topic between two pipelines have not left yet.
	sizes *telemetry.TypeBytes
	// leaving ends when the sink should no longer wait for a reply about events that are safe on disk.
	// givingUp ends when it should no longer wait at all.
	leaving, givingUp context.Context //nolint:containedctx // they span the sink's life, not a call

	connections sync.WaitGroup
	mu          sync.Mutex
	// unsynced has the Acks of the batches that are written, and wait for a sync. mu guards it.
	unsynced []*ack.Ack
	// written signals that unsynced has grown. It is closed when all connections have ended.
	written chan struct{}
	// failed is set after an error that no retry can cure.
	failed  atomic.Bool
	history history
	// rejectedInARow counts the events that have become dead letters since it last delivered one.
	rejectedInARow atomic.Int64

	// These show whether the sink is stuck. busy counts the goroutines that wait for the destination now, and calls
	// counts the waits that have ended, and the deliveries during a wait.
	queues      []*queue
	busy, calls atomic.Int64
	stall       stall
}

// NewSink adds a sink to a graph.
func NewSink(g *flow.Graph, name string, destination driver.Sink) *Sink {
	s := &Sink{component: g.Component(name), driver: destination, letters: g.Letters(), written: make(chan struct{}, 1)}
	s.sizes = g.SourceTypes.Unreported()
	if strings.HasPrefix(name, "sinks.") {
		s.sizes = g.SourceTypes.SentBy(s.component.Component)
	}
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
func (s *Sink) serve(from supply, member *member) {
	c := newConnection(s, from, member)
	s.component.Descriptors.Reserve(descriptorsPerConnection)
	s.connections.Add(1)
	// Replayed dead letters enter through the sink's first queue. Each further connection attaches to that queue,
	// so that it stays open for as long as the sink is in use.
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

// settleAfterSync takes over the caller's branch of an Ack, and settles it after the next sync.
func (s *Sink) settleAfterSync(owed *ack.Ack) {
	s.mu.Lock()
	s.unsynced = append(s.unsynced, owed)
	s.mu.Unlock()
	wake(s.written)
}

// call runs f, which waits for the destination, and keeps the counts that Observe and Stuck read.
func (s *Sink) call(f func() error) error {
	s.busy.Add(1)
	defer s.busy.Add(-1)
	defer s.calls.Add(1)
	return f()
}

// noteDelivery ends the sink's trouble and its stall at once, without waiting for the next Observe.
func (s *Sink) noteDelivery() {
	s.calls.Add(1)
	s.component.Stalled.Store(false)
	s.component.Recovered()
}

func (s *Sink) fail(err error) {
	hadFailed := s.failed.Swap(true)
	if !hadFailed {
		s.component.Fail(err)
	}
}

// syncUntilDrained syncs what the connections have written, and then acknowledges it. It closes the driver at the end.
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
		err := s.call(s.sync)
		if err != nil {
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
	err := s.call(s.driver.Close)
	if err != nil {
		s.fail(err)
	}
}

// sync retries only after a lack of descriptors, which means that no fsync was attempted. A failed fsync is final,
// since the kernel may have discarded the data.
func (s *Sink) sync() error {
	const pause = 100 * time.Millisecond
	err := s.driver.Sync()
	for budget.IsDescriptorShortage(err) {
		retry.Note(s.component.Component, err)
		gaveUp := retry.Sleep(s.component.Graph.Abandoning, pause)
		if gaveUp != nil {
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
	// A shorter run is probably just bad events, if the sink has ever delivered something.
	const suspicious = 10
	rejected := s.rejectedInARow.Load()
	if rejected == 0 || rejected < suspicious && s.history.acceptances.Load() > 0 {
		return ""
	}
	return fmt.Sprintf("it delivers nothing: its last %d events have all become dead letters", rejected)
}

// stall is what Observe remembers between its calls.
type stall struct {
	// calls is Sink.calls when the sink last made progress.
	calls int64
	// periods counts the calls of Observe since then.
	periods int
}

// stalledPeriods is after how many periods without progress a busy sink counts as stalled.
const stalledPeriods = 2

// Observe implements flow.Watched. It logs when the sink has stalled, and when it works again.
func (s *Sink) Observe() {
	c := s.component
	calls := s.calls.Load()
	if calls != s.stall.calls || s.busy.Load() == 0 {
		if s.stall.periods >= stalledPeriods {
			c.Log.Info("this sink takes events again")
		}
		s.stall = stall{calls: calls}
		c.Stalled.Store(false)
		return
	}
	s.stall.periods++
	if s.stall.periods == stalledPeriods {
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
	pending := int(s.busy.Load() + s.history.heldBatches.Load())
	for _, q := range s.queues {
		pending += len(q.Batches)
	}
	if pending == 0 {
		return ""
	}
	return fmt.Sprintf("%s is stuck with %d batches pending", s.component.Name, pending)
}
