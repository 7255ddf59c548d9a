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
	// team is nil unless other sinks can take what this one cannot deliver now.
	team   *member
	worker *flow.Worker
	write  driver.Writer
	pauses retry.Pauses
	doubts doubts
	costs  telemetry.CostTally
	// hasLeftSpool says that it has left events on disk for the next start, so that later ones must stay too.
	hasLeftSpool bool

	// These describe the call of the Writer in progress. answers counts the destination's replies.
	accepted, rejected []*event.Event
	answers            atomic.Int64
}

func newConnection(s *Sink, from supply, team *member) *connection {
	return &connection{
		sink:   s,
		supply: from,
		team:   team,
		costs:  telemetry.CostTally{Total: s.costs},
		worker: s.component.NewWorkerFor(s.letters),
		pauses: retry.NewPauses(),
		doubts: doubts{account: s.component.Graph.Memory.Aside(), pauses: retry.NewPauses()},
	}
}

func (c *connection) run() {
	defer c.worker.Close()
	c.write = c.sink.driver.Connect(&driver.Output{
		Evaluator: template.Evaluator{Workspace: &c.worker.Workspace, Reject: c.reject},
		Host:      c.sink.component.Host,
		Accept:    func(e *event.Event) { c.accepted = append(c.accepted, e) },
		Answered:  func() { c.answers.Add(1) },
	})
	for isOpen := true; isOpen || c.doubts.any(); {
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

// deliver takes over the caller's share of a batch.
func (c *connection) deliver(b *batch.Batch) {
	if c.team != nil {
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
		c.team.rest(c, err)
	}
}

// within runs work on a batch, so that its dead letters count as a part of that batch's delivery.
func (c *connection) within(b *batch.Batch, work func() error) error {
	b.Share()
	c.worker.Begin(b, batch.Ticket{})
	defer c.worker.End()
	return c.sink.call(work)
}

// finish ends the connection's share of a batch.
func (c *connection) finish(b *batch.Batch) {
	owed := b.Ack
	b.Release()
	c.sink.settleAfterSync(owed)
	c.team.owe(-1)
}

// errLeft is the error for events that the connection no longer tries to deliver.
var errLeft = errors.New("the events are left for the next start")

// giveUp hands events to another sink, or else leaves them.
func (c *connection) giveUp(b *batch.Batch, events []event.Event, err error) {
	if c.mustLeave(b) {
		c.leave(b, events)
		return
	}
	isHandedBack := c.team.handBack(b, events, err)
	if !isHandedBack {
		c.sink.fail(err)
		c.leave(b, events)
	}
}

// leave keeps a batch unacknowledged, so that it comes again. Events that cannot do so become dead letters.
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
		c.team.countReceived(len(events))
		return nil
	})
}

// mustLeave reports whether a batch that meets an error is not tried again.
func (c *connection) mustLeave(b *batch.Batch) bool {
	return c.sink.failed.Load() || c.retryContext(b).Err() != nil
}

// retryContext ends when a batch is no longer worth a pause.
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
		if err == nil || isRefusal(err) {
			c.pauses.Reset()
			return left, err
		}
		if errors.Is(err, errLeft) || isFatal(err) {
			return left, err
		}
		retry.Note(c.sink.component.Component, err)
		if c.team != nil {
			return left, err
		}
		if gaveUp := retry.Sleep(c.retryContext(b), c.pauses.After(err)); gaveUp != nil {
			return left, errLeft
		}
		events = left
	}
}

func isRefusal(err error) bool {
	_, is := errors.AsType[driver.Refusal](err)
	return is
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
	// A failed sink takes its input all the same, so that the others can drain.
	if c.sink.failed.Load() || ctx.Err() != nil || b.Spooled && c.hasLeftSpool {
		return events, errLeft
	}
	err := c.team.watch(ctx, c, func(ctx context.Context) error { return c.write(ctx, events) })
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

// count notes what became of the events of one attempt.
func (c *connection) count(events, left []event.Event) {
	component := c.sink.component
	c.team.countReceived(len(events) - len(left))
	delivered := len(events) - len(left) - len(c.rejected)
	if delivered <= 0 {
		c.sink.rejectedInARow.Add(int64(len(c.rejected)))
		return
	}
	c.sink.rejectedInARow.Store(0)
	c.sink.record.noteAcceptance()
	c.team.noteAcceptance()
	component.Recovered()
	// A disk buffer sends its events only when it reads them again.
	if component.Decodes {
		return
	}
	bytes := sizeOf(events) - sizeOf(left)
	for _, e := range c.rejected {
		bytes -= len(e.JSON)
	}
	component.CountSent(delivered, bytes)
	if len(left) == 0 {
		c.countCosts(without(events, c.rejected))
		return
	}
	for _, e := range c.accepted {
		c.countCosts([]event.Event{*e})
	}
}

func sizeOf(events []event.Event) (bytes int) {
	for i := range events {
		bytes += len(events[i].JSON)
	}
	return bytes
}
