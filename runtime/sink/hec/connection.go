package hec

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// connection counts an event as delivered only when a request that has it succeeds. When a refusal names one event,
// Splunk has indexed those before it, but other collectors have not. So they are all sent again.
type connection struct {
	post.Batcher
	sink *Sink
	// isWary says that the last event that was sent alone was refused. The next is then sent alone too, so that a run
	// of bad events does not cost a full request for each.
	isWary    bool
	channels  channels
	unindexed []unindexed
	ackTimes  ackTimes
}

// write waits for the requests that were taken even if a later one fails, so that they are not sent again.
func (c *connection) write(ctx context.Context, events []event.Event) error {
	sendErr := c.Write(ctx, events)
	ackErr := c.awaitIndexing(ctx)
	return cmp.Or(ackErr, sendErr)
}

// send delivers items in their order, with as few requests as it can.
func (c *connection) send(ctx context.Context, _ string, items []post.Item) error {
	for {
		request, rest := c.nextRequest(items)
		if len(request) == 0 {
			return nil
		}
		err := c.post(ctx, request)
		refusal, blamesEvent := errors.AsType[complaint](err)
		if blamesEvent {
			err = c.narrow(ctx, request, refusal)
		}
		if err != nil {
			return err
		}
		items = rest
	}
}

// nextRequest cuts off the items that can travel together, and sets aside those of a refused index. The first event
// for an index that Splunk has not taken yet goes alone, so that a refusal leaves no doubt about any other.
func (c *connection) nextRequest(items []post.Item) (request, rest []post.Item) {
	if c.Classes == nil && !c.isWary {
		return items, nil
	}
	request = items[:0]
	// joined has the request's indexes, which spares the sink's lock for most events.
	joined := map[post.Class]bool{}
	for i, item := range items {
		if c.IsRefused(item.Class) {
			c.SetAside(item)
			continue
		}
		isNew := !joined[item.Class]
		goesAlone := c.isWary || isNew && !c.Classes.IsTrusted(item.Class)
		if goesAlone && len(request) > 0 {
			return request, items[i:]
		}
		request = append(request, item)
		if goesAlone {
			return request, items[i+1:]
		}
		if isNew {
			joined[item.Class] = true
		}
	}
	return request, nil
}

// narrow handles a request that was refused for one of its events. If the reply helps to find that event, narrow sends
// the request again in parts. Otherwise it returns the refusal, and the core searches by halving.
func (c *connection) narrow(ctx context.Context, request []post.Item, refusal complaint) error {
	isNamed := refusal.number >= 0 && refusal.number <= len(request)
	var cuts []int
	switch {
	case len(request) == 1 && refusal.blamesIndex:
		c.RefuseClass(request, refusal.Error())
		return nil
	case len(request) == 1:
		c.isWary = true
		return refusal
	case isNamed:
		// Splunk counts from 0 for some codes and from 1 for others, so both suspects go alone.
		cuts = []int{max(refusal.number-1, 0), refusal.number, min(refusal.number+1, len(request))}
	case refusal.blamesIndex:
		cuts = []int{len(request) / 2}
	default:
		return refusal
	}
	start := 0
	for _, end := range append(cuts, len(request)) {
		err := c.send(ctx, "", request[start:end])
		if err != nil {
			return err
		}
		start = end
	}
	return nil
}

// post makes one request. If that succeeds, its items are accepted, or wait to be indexed.
func (c *connection) post(ctx context.Context, items []post.Item) error {
	on := c.sink.plainChannel
	if c.sink.config.Ack {
		on = c.channels.take()
	}
	reply, err := c.sink.postOn(ctx, on, c.sink.eventURL, post.Join("", items, "", ""))
	if err != nil {
		return err
	}
	c.Output.Answered()
	r := parse(reply.Body)
	switch {
	case reply.Status == http.StatusBadRequest || reply.IsSuccess() && !c.sink.confirms(r, reply.Body):
		return c.sink.failure(reply, r, items)
	case !reply.IsSuccess():
		return c.Outcome(items, reply)
	}
	c.isWary = false
	if c.Classes != nil {
		c.Classes.NoteTaken(items)
	}
	switch {
	case !c.sink.config.Ack:
		c.Accept(items)
	case r.AckID == nil:
		c.Output.Host.Warn("requests_without_ack", 1, "ack is on, but the token has no indexer acknowledgement, so a 200 counts as delivered")
		c.Accept(items)
		c.channels.putBack(on)
	case on.hasSeen(*r.AckID):
		c.channels.startAfresh()
		return c.post(ctx, items)
	default:
		c.unindexed = append(c.unindexed, unindexed{items: items, channel: on, id: *r.AckID})
	}
	return nil
}
