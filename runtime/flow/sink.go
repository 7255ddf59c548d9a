package flow

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
)

// SinkDriver is a destination. An error from it stops the program, and leaves what it had not synced
// unacknowledged; a driver retries by itself what may get better.
type SinkDriver interface {
	// Open runs before any source starts.
	Open(c *Component) error
	// Connect gives the Writer for one connection. Connections write at the same time.
	Connect(w *Worker) Writer
	// Sync makes durable all that Writers have returned from. It runs beside them.
	Sync() error
	// Close follows the last Sync.
	Close() error
}

// Writer writes events, or rejects them one by one through its Worker. It must not change or keep them.
type Writer func(events []event.Event) error

// Writes gather between syncs for a few times as long as a sync takes, since senders wait meanwhile.
// The first write after a silence is synced at once.
const (
	pausePerSync = 4
	longestPause = 4 * time.Millisecond
	// shortestPause is about what a sleep itself takes.
	shortestPause = 200 * time.Microsecond
)

// Sink is a driver with its connections. As a Target it has one, and keeps the order.
type Sink struct {
	*queue
	component   *Component
	driver      SinkDriver
	deadLetters Target

	connections sync.WaitGroup
	mu          sync.Mutex
	unsynced    []*Ack
	written     chan struct{}
	failed      atomic.Bool
	// queues and busy tell what is stuck: busy counts the driver calls in progress, and calls those finished.
	queues      []*queue
	busy, calls atomic.Int64
}

// Sink adds a sink.
func (g *Graph) Sink(name string, driver SinkDriver) *Sink {
	s := &Sink{component: g.Component(name), driver: driver, deadLetters: g.deadLetters, written: make(chan struct{}, 1)}
	s.queue = s.connect()
	g.sinks = append(g.sinks, s)
	s.component.OnStart(func() error { return driver.Open(s.component) })
	g.spawn(s.syncUntilDrained)
	return s
}

// Connection gives a target with a connection of its own, for one worker of a parallel stage.
func (s *Sink) Connection() Target { return s.connect() }

func (s *Sink) connect() *queue {
	q := s.component.graph.newQueue(s.gatherSize(), s.component)
	s.queues = append(s.queues, q)
	s.serve(func(c *connection) {
		for b := q.take(); b != nil; b = q.take() {
			// A failed sink takes its input all the same, so that the others can drain.
			if s.failed.Load() {
				b.release()
			} else if err := c.deliver(b); err != nil {
				if b.release(); !errors.Is(err, errUnavailable) {
					s.fail(err)
				}
			}
		}
	})
	return q
}

func (s *Sink) gatherSize() int {
	if remote, ok := s.driver.(Remote); ok {
		return remote.GatherSize()
	}
	return localGatherSize
}

type connection struct {
	sink   *Sink
	worker *Worker
	write  Writer
}

func (s *Sink) serve(loop func(c *connection)) {
	w := s.component.graph.newWorker(s.component, s.deadLetters)
	s.connections.Add(1)
	s.component.Go(func() {
		defer s.connections.Done()
		defer w.close()
		loop(&connection{s, w, s.driver.Connect(w)})
	})
}

// deliver writes a batch, and takes over the caller's share of it unless it fails.
func (c *connection) deliver(b *batch) error {
	s := c.sink
	b.share()
	c.worker.begin(b, ticket{})
	before := c.worker.outcomes
	err := s.call(func() error { return c.write(b.Events) })
	c.worker.end().Settle()
	if err != nil {
		return err
	}
	// A buffer sends its events only when it reads them again.
	if s.component.routes == nil {
		s.component.countSent(b)
		s.component.sent.Add(before - c.worker.outcomes)
	}
	s.mu.Lock()
	s.unsynced = append(s.unsynced, b.ack)
	s.mu.Unlock()
	b.release()
	select {
	case s.written <- struct{}{}:
	default:
	}
	return nil
}

func (s *Sink) call(f func() error) error {
	s.busy.Add(1)
	defer s.busy.Add(-1)
	defer s.calls.Add(1)
	return f()
}

func (s *Sink) fail(err error) {
	if !s.failed.Swap(true) {
		s.component.Fail(err)
	}
}

func (s *Sink) syncUntilDrained() {
	go func() {
		s.connections.Wait()
		close(s.written)
	}()
	var acks []*Ack
	_, isRemote := s.driver.(Remote)
	for range s.written {
		s.mu.Lock()
		acks, s.unsynced = s.unsynced, acks[:0]
		s.mu.Unlock()
		start := time.Now()
		if err := s.call(s.driver.Sync); err != nil {
			s.fail(err)
		}
		pause := min(pausePerSync*time.Since(start), longestPause)
		if !s.failed.Load() {
			for _, ack := range acks {
				ack.Settle()
			}
		}
		if clear(acks); !isRemote && pause >= shortestPause {
			time.Sleep(pause)
		}
	}
	if err := s.call(s.driver.Close); err != nil {
		s.fail(err)
	}
}

// waiting counts the batches in the sink's hands and queues.
func (s *Sink) waiting() int {
	n := int(s.busy.Load())
	for _, in := range s.queues {
		n += len(in.batches)
	}
	return n
}
