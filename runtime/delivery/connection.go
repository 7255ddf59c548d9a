package delivery

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/template"
)

// connection is one goroutine that writes to a sink's destination.
type connection struct {
	sink   *Sink
	supply supply
	// member is nil unless the connection is a part of a load_balance.
	member *member
	worker *flow.Worker
	write  driver.Writer
	pauses retry.Pauses
	doubts doubts
	sizes  telemetry.TypeTally
	// hasLeftSpool says that the connection has left a disk buffer's events for the next start. It must then leave the
	// later ones too, or they would arrive out of order.
	hasLeftSpool bool

	// accepted and rejected have the events that the Writer has reported during its current call.
	accepted, rejected []*event.Event
	// answers counts the destination's replies, so that a balancer can tell a long call from a hung one.
	answers atomic.Int64
}

func newConnection(s *Sink, from supply, member *member) *connection {
	return &connection{
		sink:   s,
		supply: from,
		member: member,
		worker: s.component.NewWorkerFor(s.letters),
		pauses: retry.NewPauses(),
		doubts: doubts{account: s.component.Graph.Memory.Aside(), pauses: retry.NewPauses()},
	}
}

// run delivers batches until the supply has ended and no refused event is held any more.
func (c *connection) run() {
	defer c.worker.Close()
	c.write = c.sink.driver.Connect(&driver.Output{
		Evaluator: template.Evaluator{Workspace: &c.worker.Workspace, Reject: c.reject},
		Host:      c.sink.component.Host,
		Accept:    func(e *event.Event) { c.accepted = append(c.accepted, e) },
		Answered:  func() { c.answers.Add(1) },
	})
	isOpen := true
	for isOpen || c.doubts.any() {
		var b *batch.Batch
		if isOpen && !c.isFullOfDoubts() {
			b, isOpen = c.supply.take(c.doubts.alarm())
		} else {
			c.awaitReview()
		}
		if b != nil {
			c.deliver(b)
		}
		c.review()
	}
}

func (c *connection) reject(e *event.Event, reason string) {
	c.rejected = append(c.rejected, e)
	c.worker.Reject(e, reason)
}

// deliver sends a batch, and deals with the events that the destination does not take. It takes over the caller's share
// of the batch.
func (c *connection) deliver(b *batch.Batch) {
	if c.member != nil {
		c.sink.component.OfferToTaps(b.Events)
	}
	search := search{since: neverRefused}
	err := c.within(b, func() error { return c.sift(b, b.Events, &search) })
	switch {
	case err != nil:
		c.giveUp(b, search.left, err)
	case len(search.left) > 0:
		c.hold(b, &search)
	}
	c.finish(b)
	if err != nil {
		c.member.rest(c, err)
	}
}

// within runs work with b as the worker's input, so that b is not acknowledged before the dead letters that work makes.
func (c *connection) within(b *batch.Batch, work func() error) error {
	b.Share()
	c.worker.Begin(b, batch.Ticket{})
	defer c.worker.End()
	return c.sink.call(work)
}

// finish releases the connection's share of a batch's memory. Its branch of the Ack is settled after the next sync.
func (c *connection) finish(b *batch.Batch) {
	owed := b.Ack
	b.Release()
	c.sink.settleAfterSync(owed)
	c.member.owe(-1)
}

// errLeft is the error for events that the connection no longer tries to deliver.
var errLeft = errors.New("the events are left for the next start")

// giveUp deals with events that this connection cannot deliver. It hands them to another member of its balancer, or
// else leaves them for the next start.
func (c *connection) giveUp(b *batch.Batch, events []event.Event, err error) {
	if c.mustLeave(b) {
		c.leave(b, events)
		return
	}
	isHandedBack := c.member.handBack(b, events, err)
	if !isHandedBack {
		c.sink.fail(err)
		c.leave(b, events)
	}
}

// leave keeps a batch unacknowledged, so that its source sends it again after a restart. If the source cannot do that,
// the events become dead letters.
func (c *connection) leave(b *batch.Batch, events []event.Event) {
	c.hasLeftSpool = c.hasLeftSpool || b.Spooled
	if !b.IsOnlyCopy || c.sink.letters == nil || c.sink.failed.Load() {
		b.Ack.Retain() // a branch that is never settled
		return
	}
	_ = c.within(b, func() error {
		for i := range events {
			c.worker.Reject(&events[i], "the program had to end before the destination took it")
		}
		c.member.countReceived(len(events))
		return nil
	})
}

// mustLeave reports whether a batch that meets an error is not tried again.
func (c *connection) mustLeave(b *batch.Batch) bool {
	return c.sink.failed.Load() || c.retryContext(b).Err() != nil
}

// retryContext ends when the retries for a batch should end: at the stop for a batch that is safe in a disk buffer, and
// otherwise when the time to drain is over.
func (c *connection) retryContext(b *batch.Batch) context.Context {
	if b.Spooled {
		return c.sink.component.Stopping
	}
	return c.sink.givingUp
}

// persist writes events until the destination has taken or refused them, or the connection must give up.
// It gives those that are left.
func (c *connection) persist(b *batch.Batch, events []event.Event) ([]event.Event, error) {
	for {
		left, err := c.attempt(b, events)
		if err == nil || driver.IsRefusal(err) {
			c.pauses.Reset()
			return left, err
		}
		if errors.Is(err, errLeft) || isFatal(err) {
			return left, err
		}
		retry.Note(c.sink.component.Component, err)
		if c.member != nil {
			return left, err
		}
		gaveUp := retry.Sleep(c.retryContext(b), c.pauses.After(err))
		if gaveUp != nil {
			return left, errLeft
		}
		events = left
	}
}

func isFatal(err error) bool {
	_, is := errors.AsType[driver.Fatal](err)
	return is
}

// attempt calls the Writer once, and gives the events that it has neither delivered nor rejected.
func (c *connection) attempt(b *batch.Batch, events []event.Event) ([]event.Event, error) {
	ctx := c.sink.givingUp
	if b.Spooled {
		ctx = c.sink.leaving
	}
	// A sink that has failed for good still takes batches and leaves them, so that the other sinks can drain.
	if c.sink.failed.Load() || ctx.Err() != nil || b.Spooled && c.hasLeftSpool {
		return events, errLeft
	}
	err := c.member.watch(ctx, c, func(ctx context.Context) error { return c.write(ctx, events) })
	c.worker.Release(event.Mark{})
	var left []event.Event
	if err != nil {
		left = without(events, c.accepted, c.rejected)
	}
	c.count(events, left)
	clear(c.accepted)
	clear(c.rejected)
	c.accepted = c.accepted[:0]
	c.rejected = c.rejected[:0]
	if len(left) == 0 && !isFatal(err) {
		return nil, nil
	}
	return left, err
}

// without gives the events that none of the lists points to.
func without(events []event.Event, lists ...[]*event.Event) []event.Event {
	isListed := map[*event.Event]bool{}
	for _, list := range lists {
		for _, e := range list {
			isListed[e] = true
		}
	}
	if len(isListed) == 0 {
		return events
	}
	var rest []event.Event
	for i := range events {
		if !isListed[&events[i]] {
			rest = append(rest, events[i])
		}
	}
	return rest
}

// count updates the metrics and the sink's health after one attempt.
func (c *connection) count(events, left []event.Event) {
	component := c.sink.component
	c.member.countReceived(len(events) - len(left))
	delivered := len(events) - len(left) - len(c.rejected)
	if delivered <= 0 {
		c.sink.rejectedInARow.Add(int64(len(c.rejected)))
		return
	}
	c.sink.rejectedInARow.Store(0)
	c.sink.history.noteAcceptance()
	c.member.noteAcceptance()
	c.sink.noteDelivery()
	// The only sink that also decodes is a disk buffer, whose events count as sent when they are read back.
	if component.Decodes {
		return
	}
	for i := range events {
		c.sizes[events[i].Type] += int64(len(events[i].JSON))
	}
	for i := range left {
		c.sizes[left[i].Type] -= int64(len(left[i].JSON))
	}
	for _, e := range c.rejected {
		c.sizes[e.Type] -= int64(len(e.JSON))
	}
	bytes := c.sizes.MoveTo(c.sink.sizes)
	component.CountSent(delivered, int(bytes))
}
