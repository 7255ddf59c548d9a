package hec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

// ackTimeout is how long an indexer may take, before the events are sent again.
const ackTimeout = 5 * time.Minute

type connection struct {
	post.Batcher
	sink *Sink
	// unindexed has the items of each request that waits for its acknowledgement.
	unindexed map[int64][]post.Item
}

type response struct {
	Code         *int
	AckID        *int64 `json:"ackId"`
	InvalidEvent *int   `json:"invalid-event-number"`
	Acks         map[int64]bool
}

const incorrectIndex = 7

// eventFaults has the codes of a 400 that blame an event. The others are about the token or the channel.
var eventFaults = map[int]string{5: "no data", 6: "invalid data format", incorrectIndex: "incorrect index", 12: "no event", 13: "blank event", 15: "bad indexed fields"}

var errNotIndexed = fmt.Errorf("the events were not indexed within %v, so they are sent again", ackTimeout)

// write waits for the requests that were taken even if a later one fails, so that they are not sent again.
func (c *connection) write(ctx context.Context, events []event.Event) error {
	c.unindexed = map[int64][]post.Item{}
	sendErr := c.Write(ctx, events)
	if err := c.awaitIndexing(ctx); err != nil {
		return err
	}
	return sendErr
}

// send goes on behind an event that Splunk names, since it has taken those before.
func (c *connection) send(ctx context.Context, _ string, items []post.Item) error {
	for len(items) > 0 {
		answer := c.post(ctx, items)
		if answer.named < 0 || answer.named > len(items) {
			return answer.err
		}
		bad, settled := 0, 1
		if len(items) > 1 {
			bad, settled, answer = c.findNamed(ctx, items, answer.named)
		}
		if answer.blamesIndex {
			// An index from a template is the event's own fault, however many events name a wrong one.
			c.Reject(items[bad], answer.err.Error())
		} else if answer.err != nil {
			return answer.err
		}
		items = items[settled:]
	}
	return nil
}

// findNamed tries the suspects alone, since for some errors Splunk counts from 1. It gives the last one that it
// tried with the answer to that, and how many items lie before the first that Splunk has not seen.
func (c *connection) findNamed(ctx context.Context, items []post.Item, named int) (suspect, settled int, last answer) {
	first := max(named-1, 0)
	settled = min(named+1, len(items))
	c.Accept(items[:first])
	for suspect = settled - 1; suspect >= first; suspect-- {
		last = c.post(ctx, items[suspect:suspect+1])
		if errors.As(last.err, new(driver.Refusal)) {
			c.Accept(items[first:suspect])
		}
		if last.err != nil {
			break
		}
	}
	return suspect, settled, last
}

// answer is the outcome of one request.
type answer struct {
	err error
	// named is the number of the event that Splunk blames, or -1. blamesIndex says that it does so for its index.
	named       int
	blamesIndex bool
}

func (c *connection) post(ctx context.Context, items []post.Item) answer {
	reply, err := c.sink.Post(ctx, c.sink.eventURL, c.sink.Header, post.Join("", items, "", ""))
	var r response
	_ = json.Unmarshal(reply.Body, &r) // a proxy's error has no code
	isSuccess := reply.Err() == nil
	switch {
	case err != nil:
	case r.Code != nil && *r.Code != 0 && (isSuccess || reply.Status == http.StatusBadRequest):
		return c.complaint(reply.Status, r)
	case reply.Status == http.StatusBadRequest:
		err = errors.New("HTTP 400 from something that is not a HEC: check the URL's port, and http or https")
	case isSuccess && len(reply.Body) > 0 && !json.Valid(reply.Body):
		err = errors.New("the reply is not that of a HEC: check the URL's port")
	case isSuccess && c.sink.config.Ack && r.AckID != nil:
		c.unindexed[*r.AckID] = append(c.unindexed[*r.AckID], items...)
	default:
		if isSuccess && c.sink.config.Ack {
			c.Output.Host.Warn("requests_without_ack", 1, "ack is on, but the token has no indexer acknowledgement, so a 200 counts as delivered")
		}
		err = c.Outcome(items, reply, nil)
	}
	return answer{err: err, named: -1}
}

// complaint reads a reply whose code is not 0.
func (c *connection) complaint(status int, r response) answer {
	code := *r.Code
	_, indexIsFixed := c.sink.config.Index.Constant()
	if eventFaults[code] == "" || code == incorrectIndex && indexIsFixed {
		return answer{err: fmt.Errorf("HTTP %d with HEC code %d: check the token, its channel setting and the index", status, code), named: -1}
	}
	refusal := driver.Refusal(fmt.Sprintf("Splunk refuses it with code %d: %s", code, eventFaults[code]))
	if r.InvalidEvent == nil {
		return answer{err: refusal, named: -1}
	}
	return answer{err: refusal, named: *r.InvalidEvent, blamesIndex: code == incorrectIndex}
}

// awaitIndexing accepts the items of each request that Splunk acknowledges.
func (c *connection) awaitIndexing(ctx context.Context) error {
	const firstPause, longestPause = 20 * time.Millisecond, 2 * time.Second
	start := time.Now()
	for pause := firstPause; len(c.unindexed) > 0; pause = min(2*pause, longestPause) {
		if time.Since(start) > ackTimeout {
			return errNotIndexed
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return err
		}
		if err := c.poll(ctx); err != nil {
			retry.Note(c.Output.Host.Component, err)
		}
	}
	return nil
}

func (c *connection) poll(ctx context.Context) error {
	question, _ := json.Marshal(map[string][]int64{"acks": slices.Collect(maps.Keys(c.unindexed))}) // it always encodes
	reply, err := c.sink.Post(ctx, c.sink.ackURL, c.sink.Header, question)
	if err != nil {
		return err
	}
	c.Output.Answered()
	var r response
	_ = json.Unmarshal(reply.Body, &r) // any other reply acknowledges nothing, and the time runs out
	for id, items := range c.unindexed {
		if r.Acks[id] {
			c.Accept(items)
			delete(c.unindexed, id)
		}
	}
	return nil
}
