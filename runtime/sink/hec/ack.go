package hec

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

const (
	// longestAckTimeout is the longest wait for an acknowledgement, before the events are sent again.
	longestAckTimeout = 5 * time.Minute
	// While indexing is known to be quick, an acknowledgement counts as lost sooner: after ackTimeoutFactor times
	// the recent waits, and at least shortestAckTimeout.
	shortestAckTimeout = 30 * time.Second
	ackTimeoutFactor   = 10
	// ackPatience is how long the wait may be before the sink shows as failing.
	ackPatience = time.Minute

	firstPollPause   = 20 * time.Millisecond
	longestPollPause = 2 * time.Second

	stickyAdvice = "check the indexers' health, and that a balancer in front of them has sticky cookies"
)

var errSlowIndexing = fmt.Errorf("the events are not indexed after %v: %s", ackPatience, stickyAdvice)

// ackTimes tells a lost acknowledgement from a slow one, by how long a connection's recent ones have taken.
type ackTimes struct {
	// slowest is the longest recent wait, or 0 before the first acknowledgement.
	slowest time.Duration
}

// note records how long an acknowledgement took. An earlier, longer wait fades by an eighth each time.
func (a *ackTimes) note(waited time.Duration) { a.slowest = max(waited, a.slowest*7/8) }

func (a *ackTimes) timeout() time.Duration {
	if a.slowest == 0 {
		return longestAckTimeout
	}
	return min(max(ackTimeoutFactor*a.slowest, shortestAckTimeout), longestAckTimeout)
}

// unindexed is a request that waits for its acknowledgement.
type unindexed struct {
	items   []post.Item
	channel *channel
	id      int64
}

// awaitIndexing polls until Splunk has acknowledged every request, and accepts their items. After a timeout it gives
// an error, so that the core sends the remaining items again.
func (c *connection) awaitIndexing(ctx context.Context) error {
	defer func() { c.unindexed = nil }()
	start := time.Now()
	var pollErr error
	for pause := firstPollPause; len(c.unindexed) > 0; pause = min(2*pause, longestPollPause) {
		timeout := c.ackTimes.timeout()
		if pollErr != nil {
			timeout = longestAckTimeout // a failed poll says nothing about the events
		}
		waited := time.Since(start)
		if waited > timeout {
			// Indexing may have become slow. The next requests get the full time, or they might never be confirmed.
			c.ackTimes.note(longestAckTimeout)
			return fmt.Errorf("the events were not indexed within %v, so they are sent again: %s", timeout.Round(time.Second), stickyAdvice)
		}
		err := retry.Sleep(ctx, pause)
		if err != nil {
			return err
		}
		pollErr = c.pollAll(ctx, start)
		if pollErr != nil {
			retry.Note(c.Output.Host.Component, pollErr)
		} else if waited > ackPatience && len(c.unindexed) > 0 {
			c.Output.Host.Trouble(errSlowIndexing)
		}
	}
	return nil
}

// pollAll asks about each request that has waited since start, and gives the last error. The order is random, since
// a round-robin balancer could otherwise send a poll to the wrong indexer every time.
func (c *connection) pollAll(ctx context.Context, start time.Time) (last error) {
	for _, i := range rand.Perm(len(c.unindexed)) {
		if time.Since(start) > longestAckTimeout {
			break
		}
		request := &c.unindexed[i]
		isIndexed, err := c.poll(ctx, request)
		if err != nil {
			last = err
		}
		if isIndexed {
			c.ackTimes.note(time.Since(start))
			c.Accept(request.items)
			request.items = nil
			request.channel.confirmed = append(request.channel.confirmed, request.id)
			c.channels.putBack(request.channel)
		}
	}
	c.unindexed = slices.DeleteFunc(c.unindexed, func(request unindexed) bool { return request.items == nil })
	return last
}

func (c *connection) poll(ctx context.Context, request *unindexed) (isIndexed bool, err error) {
	question := fmt.Appendf(nil, `{"acks":[%d]}`, request.id)
	reply, err := c.sink.postOn(ctx, request.channel, c.sink.ackURL, question)
	if err != nil {
		return false, err
	}
	c.Output.Answered()
	r := parse(reply.Body)
	if !reply.IsSuccess() || r.Acks == nil {
		return false, pollFailure(reply, r)
	}
	return r.Acks[request.id], nil
}
