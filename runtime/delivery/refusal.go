package delivery

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// This file handles a driver.Refusal, such as HTTP 400. Its cause may be one bad event, or a destination that refuses
// everything. Only a bad event may become a dead letter, so the connection looks for proof: the destination refuses
// a batch, later accepts something else, and then refuses the event when it is sent alone.
//
// The connection first halves the refused batch until single events are left (sift). Events that are refused without
// proof are "in doubt": they are held, unacknowledged, while later batches are sent. From time to time the held events
// are tried again (review).
//
// If no other events come, no proof can come either. So a few held events become dead letters without proof, after a time.
const (
	// searchLimit is how many single events of a batch may be refused without proof. The rest of the batch is then
	// held without being tried.
	searchLimit = 8
	// probesPerReview is how many held events one review sends alone, in case some of them are good.
	probesPerReview = 32
	// A connection takes no new batches while it holds more than limits.memory divided by doubtFraction.
	doubtFraction = 16
	// mostUnproven is how many events may become dead letters without proof, between two acceptances.
	mostUnproven = 10
	// mostQuickUnproven is how many of those events wait only for shortDoubt, if the destination has worked before.
	mostQuickUnproven = 3
	// These are the times for which an event is held before it may become a dead letter without proof. finalDoubt
	// applies once the input has ended, and longDoubt in all other cases.
	shortDoubt = 2 * time.Second
	finalDoubt = 10 * time.Second
	longDoubt  = time.Minute
)

// history is what all connections of a sink have seen of their destination.
type history struct {
	// acceptances counts the attempts in which the destination took at least one event.
	acceptances atomic.Int64
	// unproven counts the dead letters without proof since the last acceptance.
	unproven atomic.Int64
	// heldBatches counts the batches that have events in doubt.
	heldBatches atomic.Int64
}

func (r *history) noteAcceptance() {
	r.acceptances.Add(1)
	r.unproven.Store(0)
}

// neverRefused is search.since before the first refusal.
const neverRefused = math.MaxInt64

// search is the state of sift for one batch.
type search struct {
	// since is history.acceptances when the batch was first refused. A higher count proves that the destination works.
	since int64
	// needsNoProof makes a dead letter of every event that is refused alone.
	needsNoProof bool
	// refusal is the latest one.
	refusal error
	// left has the events that are neither delivered nor dead letters.
	left []event.Event
	// refusedAlone counts the events in left that were sent alone.
	refusedAlone int
}

func (c *connection) hasProof(s *search) bool {
	return s.needsNoProof || c.sink.history.acceptances.Load() > s.since
}

// sift sends events. After a refusal it sends each half, and so on down to single events. Such an event becomes a dead
// letter if there is proof, and otherwise goes to s.left.
func (c *connection) sift(b *batch.Batch, events []event.Event, s *search) error {
	if s.refusedAlone >= searchLimit && !c.hasProof(s) {
		s.left = append(s.left, events...)
		return nil
	}
	left, err := c.persist(b, events)
	if !driver.IsRefusal(err) {
		s.left = append(s.left, left...)
		return err
	}
	s.since = min(s.since, c.sink.history.acceptances.Load())
	s.refusal = err
	switch {
	case len(events) > 1:
		return c.siftHalves(b, left, s)
	case c.hasProof(s):
		c.worker.Reject(&events[0], err.Error())
		c.sink.rejectedInARow.Add(1)
		c.member.countReceived(1)
	default:
		s.left = append(s.left, events...)
		s.refusedAlone++
	}
	return nil
}

func (c *connection) siftHalves(b *batch.Batch, events []event.Event, s *search) error {
	middle := (len(events) + 1) / 2
	err := c.sift(b, events[:middle], s)
	if err != nil || middle == len(events) {
		s.left = append(s.left, events[middle:]...)
		return err
	}
	return c.sift(b, events[middle:], s)
}

// doubts has the refused events that a connection holds, oldest first. They are copies, so that the memory of their
// batches returns to the source, which can then read on.
type doubts struct {
	account *budget.Account
	held    []*doubt
	bytes   int
	refusal error
	// due is the time of the next review, and probes counts the events that reviews have tried alone.
	due    time.Time
	pauses retry.Pauses
	probes int
}

// doubt has the held events of one batch.
type doubt struct {
	batch *batch.Batch
	left  []event.Event
	// since is search.since of the search that left the events.
	since int64
	// began is when they were first held.
	began time.Time
}

func (d *doubts) any() bool { return len(d.held) > 0 }

func (d *doubts) count() (events int) {
	for _, each := range d.held {
		events += len(each.left)
	}
	return events
}

// alarm rings when a review is due.
func (d *doubts) alarm() <-chan time.Time {
	if !d.any() {
		return nil
	}
	return time.After(time.Until(d.due))
}

// hold copies the events that a search has left, and keeps their batch unacknowledged.
func (c *connection) hold(b *batch.Batch, s *search) {
	d := &c.doubts
	if !d.any() {
		d.pauses.Reset()
		d.due = time.Now().Add(d.pauses.NextBackOff())
	}
	lineage := b.Lineage
	lineage.Account = d.account
	copied := batch.Copy(s.left, lineage, b.Ack.Retain())
	d.held = append(d.held, &doubt{batch: copied, left: copied.Events, since: s.since, began: time.Now()})
	d.bytes += copied.Size()
	d.refusal = s.refusal
	c.sink.history.heldBatches.Add(1)
	c.member.owe(1)
}

func (c *connection) isFullOfDoubts() bool {
	return int64(c.doubts.bytes) > c.sink.component.Limits.Memory/doubtFraction
}

// awaitReview sleeps until the next review is due, for a connection that can take no new batch.
func (c *connection) awaitReview() {
	c.sink.busy.Add(1)
	defer c.sink.busy.Add(-1)
	_ = retry.Sleep(c.retryContext(c.doubts.held[0].batch), time.Until(c.doubts.due)) // review sees an early end through mustLeave
}

// review tries held events again: some of them if a review is due, and all for which there is now proof that the
// destination works.
func (c *connection) review() {
	d := &c.doubts
	if !d.any() {
		return
	}
	var err error
	if !time.Now().Before(d.due) || c.mustLeave(d.held[0].batch) {
		err = c.probe()
		d.due = time.Now().Add(c.reviewPause())
	}
	for _, each := range d.held {
		if err == nil && c.sink.history.acceptances.Load() > each.since {
			err = c.siftHeld(each, false)
		}
	}
	c.closeDoubts(err)
	if err != nil {
		c.member.rest(c, err)
	}
}

// reviewPause gives the time until the next review. It backs off, but not past the end of the oldest events' patience.
func (c *connection) reviewPause() time.Duration {
	pause := c.doubts.pauses.NextBackOff()
	untilOverdue := c.patience() - time.Since(c.doubts.held[0].began)
	if untilOverdue > 0 {
		return min(pause, untilOverdue)
	}
	return pause
}

// patience gives how long events are held before they go to another member, or may become dead letters without proof.
func (c *connection) patience() time.Duration {
	history := &c.sink.history
	switch {
	case c.member.hasHealthyPeer() || history.acceptances.Load() > 0 && history.unproven.Load() < mostQuickUnproven:
		return shortDoubt
	case c.hasInputFinished():
		return finalDoubt
	}
	return longDoubt
}

// hasInputFinished reports whether the input has come to its end by itself, and so will bring no proof.
func (c *connection) hasInputFinished() bool {
	return c.supply.hasEnded() && c.sink.component.Stopping.Err() == nil
}

// probe is a review that is due. If the oldest events have waited long enough, it hands them to another member (by
// returning their refusal) or makes dead letters of them. Otherwise it sends some held events, in the hope that the
// destination accepts one.
func (c *connection) probe() error {
	d := &c.doubts
	history := &c.sink.history
	oldest := d.held[0]
	count := d.count()
	if c.mustLeave(oldest.batch) {
		return errLeft
	}
	isOverdue := time.Since(oldest.began) >= c.patience()
	switch {
	case isOverdue && c.member.hasHealthyPeer():
		retry.Note(c.sink.component.Component, d.refusal)
		return d.refusal
	case isOverdue && c.mayDoWithoutProof(oldest, count):
		history.unproven.Add(int64(len(oldest.left)))
		return c.siftHeld(oldest, true)
	}
	before := history.acceptances.Load()
	err := c.tryAgain(oldest, 0, len(oldest.left))
	for range min(probesPerReview, count-1) {
		if err != nil || history.acceptances.Load() > before {
			break
		}
		err = c.probeOne()
	}
	// One refused event at a destination that has worked is probably a bad event, and no reason for an alarm.
	isLoneCase := before > 0 && count == 1 && history.unproven.Load() == 0
	if err == nil && history.acceptances.Load() == before && !isLoneCase {
		const advice = "check its address, headers and credentials. If the events are at fault, filter them out"
		retry.Note(c.sink.component.Component, fmt.Errorf("the destination refuses every event (%w): %s", d.refusal, advice))
	}
	return err
}

func (c *connection) mayDoWithoutProof(oldest *doubt, count int) bool {
	history := &c.sink.history
	if int64(count)+history.unproven.Load() <= mostUnproven {
		return true
	}
	return c.hasInputFinished() && history.acceptances.Load() > 0 && time.Since(oldest.began) >= finalDoubt
}

// probeOne tries one held event alone. Steps of the golden ratio spread the tries evenly over all of them.
func (c *connection) probeOne() error {
	d := &c.doubts
	d.probes++
	_, fraction := math.Modf(float64(d.probes) * math.Phi)
	index := int(fraction * float64(d.count()))
	for _, each := range d.held {
		if index < len(each.left) {
			return c.tryAgain(each, index, index+1)
		}
		index -= len(each.left)
	}
	return nil
}

// tryAgain sends d.left[start:end] without halving, and removes the events that are delivered. A refusal is no error.
func (c *connection) tryAgain(d *doubt, start, end int) error {
	return c.within(d.batch, func() error {
		left, err := c.persist(d.batch, d.left[start:end])
		if len(left) < end-start {
			d.left = slices.Concat(d.left[:start], left, d.left[end:])
		}
		if driver.IsRefusal(err) {
			return nil
		}
		return err
	})
}

// siftHeld sifts held events again, once there is proof or none is needed.
func (c *connection) siftHeld(d *doubt, needsNoProof bool) error {
	if len(d.left) == 0 {
		return nil
	}
	s := search{since: d.since, needsNoProof: needsNoProof}
	err := c.within(d.batch, func() error { return c.sift(d.batch, d.left, &s) })
	d.left = s.left
	return err
}

// closeDoubts releases the held batches that have no events left. After an error it also gives up the others. errLeft
// is an exception: it gives up only the batches whose retries have ended.
func (c *connection) closeDoubts(err error) {
	d := &c.doubts
	d.held = slices.DeleteFunc(d.held, func(each *doubt) bool {
		isOpen := len(each.left) > 0
		if isOpen && (err == nil || errors.Is(err, errLeft) && !c.mustLeave(each.batch)) {
			return false
		}
		if isOpen {
			c.giveUp(each.batch, each.left, err)
		}
		d.bytes -= each.batch.Size()
		c.sink.history.heldBatches.Add(-1)
		c.finish(each.batch)
		return true
	})
}
