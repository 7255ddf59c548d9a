package delivery

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/batch"
	"github.com/pipec-dev/pipec/runtime/retry"
)

// A refusal may be the fault of an event, or of a destination that refuses everything. An event is found
// guilty when the destination has refused it, accepted something else, and then refused it alone. Until
// then it is in doubt: it is held, unacknowledged, while later events are tried.
//
// A few events with nothing behind them would be held for ever, so they are given up after a while.
const (
	// searchLimit is how many events may be refused alone, before the rest of their batch is held untried.
	searchLimit = 8
	// probesPerReview is how many held events are tried alone at a time, in case some are good.
	probesPerReview = 32
	// doubtFraction is the part of limits.memory that a connection may hold.
	doubtFraction = 16
	// benefitOfDoubt is how many events may become dead letters without proof, between two acceptances.
	benefitOfDoubt = 10
	// Of those, the first quickVerdicts wait for shortDoubt at a destination that has worked. The others wait for
	// longDoubt, or for finalDoubt once the input has ended.
	quickVerdicts = 3
	shortDoubt    = 2 * time.Second
	finalDoubt    = 10 * time.Second
	longDoubt     = time.Minute
)

// record is what a sink's connections know of their destination.
type record struct {
	acceptances atomic.Int64
	// unproven counts the dead letters without proof since the last acceptance.
	unproven    atomic.Int64
	heldBatches atomic.Int64
}

func (r *record) noteAcceptance() {
	r.acceptances.Add(1)
	r.unproven.Store(0)
}

const neverRefused = math.MaxInt64

// search is the hunt for the bad events of one batch.
type search struct {
	// since is how many acceptances the destination had, when it first refused the batch.
	since int64
	// isLenient says that a refusal is taken without proof.
	isLenient bool
	refusal   error
	// left has the events that are neither delivered nor dead letters, and strikes counts those refused alone.
	left    []event.Event
	strikes int
}

func (c *connection) hasProof(s *search) bool {
	return s.isLenient || c.sink.record.acceptances.Load() > s.since
}

// sift delivers events, and after a refusal each half of them, until the one at fault is alone.
func (c *connection) sift(b *batch.Batch, events []event.Event, s *search) error {
	if s.strikes >= searchLimit && !c.hasProof(s) {
		s.left = append(s.left, events...)
		return nil
	}
	left, err := c.persist(b, events)
	if !isRefusal(err) {
		s.left = append(s.left, left...)
		return err
	}
	s.since = min(s.since, c.sink.record.acceptances.Load())
	s.refusal = err
	switch {
	case len(events) > 1:
		return c.siftHalves(b, left, s)
	case c.hasProof(s):
		c.worker.Reject(&events[0], err.Error())
		c.sink.rejectedInARow.Add(1)
		c.team.countReceived(1)
	default:
		s.left = append(s.left, events...)
		s.strikes++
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

// doubts has the events that a connection holds. They are copies, so that their source can go on.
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

// doubt is what is left of one batch.
type doubt struct {
	batch *batch.Batch
	left  []event.Event
	// since is the search's, and began the time.
	since int64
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
	c.sink.record.heldBatches.Add(1)
	c.team.owe(1)
}

func (c *connection) isFullOfDoubts() bool {
	return int64(c.doubts.bytes) > c.sink.component.Limits.Memory/doubtFraction
}

func (c *connection) awaitReview() {
	c.sink.busy.Add(1)
	defer c.sink.busy.Add(-1)
	_ = retry.Sleep(c.retryContext(c.doubts.held[0].batch), time.Until(c.doubts.due)) // the review gives up
}

// review tries the held events again, if there is a reason to.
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
		if err == nil && c.sink.record.acceptances.Load() > each.since {
			err = c.retrial(each, false)
		}
	}
	c.closeDoubts(err)
	if err != nil {
		c.team.rest(c, err)
	}
}

// reviewPause grows, but not past the moment at which the oldest events may be given up.
func (c *connection) reviewPause() time.Duration {
	pause := c.doubts.pauses.NextBackOff()
	untilVerdict := c.patience() - time.Since(c.doubts.held[0].began)
	if untilVerdict > 0 {
		return min(pause, untilVerdict)
	}
	return pause
}

func (c *connection) patience() time.Duration {
	record := &c.sink.record
	switch {
	case c.team.hasHealthyPeer() || record.acceptances.Load() > 0 && record.unproven.Load() < quickVerdicts:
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

// probe looks for a sign that the destination works, and decides on the events that have waited long enough.
func (c *connection) probe() error {
	d, record := &c.doubts, &c.sink.record
	oldest, count := d.held[0], d.count()
	if c.mustLeave(oldest.batch) {
		return errLeft
	}
	isOverdue := time.Since(oldest.began) >= c.patience()
	switch {
	case isOverdue && c.team.hasHealthyPeer():
		retry.Note(c.sink.component.Component, d.refusal)
		return d.refusal
	case isOverdue && c.mayDoWithoutProof(oldest, count):
		record.unproven.Add(int64(len(oldest.left)))
		return c.retrial(oldest, true)
	}
	before := record.acceptances.Load()
	err := c.tryAgain(oldest, 0, len(oldest.left))
	for range min(probesPerReview, count-1) {
		if err != nil || record.acceptances.Load() > before {
			break
		}
		err = c.probeOne()
	}
	isLoneCase := before > 0 && count == 1 && record.unproven.Load() == 0
	if err == nil && record.acceptances.Load() == before && !isLoneCase {
		const advice = "check its address, headers and credentials. If the events are at fault, filter them out"
		retry.Note(c.sink.component.Component, fmt.Errorf("the destination refuses every event (%w): %s", d.refusal, advice))
	}
	return err
}

func (c *connection) mayDoWithoutProof(oldest *doubt, count int) bool {
	record := &c.sink.record
	if int64(count)+record.unproven.Load() <= benefitOfDoubt {
		return true
	}
	return c.hasInputFinished() && record.acceptances.Load() > 0 && time.Since(oldest.began) >= finalDoubt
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

// tryAgain sends a run of held events as it is. A refusal is no error.
func (c *connection) tryAgain(d *doubt, start, end int) error {
	return c.within(d.batch, func() error {
		left, err := c.persist(d.batch, d.left[start:end])
		if len(left) < end-start {
			d.left = slices.Concat(d.left[:start], left, d.left[end:])
		}
		if isRefusal(err) {
			return nil
		}
		return err
	})
}

// retrial sifts held events, now that their refusal will count.
func (c *connection) retrial(d *doubt, isLenient bool) error {
	if len(d.left) == 0 {
		return nil
	}
	s := search{since: d.since, isLenient: isLenient}
	err := c.within(d.batch, func() error { return c.sift(d.batch, d.left, &s) })
	d.left = s.left
	return err
}

// closeDoubts lets go of the batches that are settled. After an error, it gives up those that it may.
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
		c.sink.record.heldBatches.Add(-1)
		c.finish(each.batch)
		return true
	})
}
