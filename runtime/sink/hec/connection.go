package hec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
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

func (c *connection) write(events []event.Event) error {
	for groups := c.Groups(events); groups != nil; {
		c.unindexed = map[int64][]post.Item{}
		if err := c.Deliver(groups); err != nil {
			return err
		}
		if err := c.awaitIndexing(); err != nil {
			return err
		}
		groups = nil
		for _, id := range slices.Sorted(maps.Keys(c.unindexed)) {
			groups = append(groups, post.Group{Items: c.unindexed[id]})
		}
	}
	return nil
}

// send goes on behind an event that Splunk names, since it has taken those before.
func (c *connection) send(_ string, items []post.Item) ([]post.Item, error) {
	for len(items) > 0 {
		left, named, err := c.post(items)
		if named < 0 || named > len(items) || len(items) == 1 {
			return left, err
		}
		// For some errors Splunk counts from 1, so the suspects are tried alone.
		for suspect := min(named, len(items)-1); suspect >= max(named-1, 0); suspect-- {
			_, _, err := c.post(items[suspect : suspect+1])
			if refusal, refused := errors.AsType[flow.Refusal](err); refused {
				c.Reject(items[suspect], string(refusal))
				break
			} else if err != nil {
				return items[max(named-1, 0):], err
			}
		}
		items = items[min(named+1, len(items)):]
	}
	return nil, nil
}

// post makes one request. named is the number of the event that Splunk blames, or -1.
func (c *connection) post(items []post.Item) (left []post.Item, named int, err error) {
	reply, err := c.sink.Post(c.sink.eventURL, c.sink.Header, post.Join("", items, "", ""))
	var r response
	_ = json.Unmarshal(reply.Body, &r) // a proxy's error has no code
	_, indexIsFixed := c.sink.config.Index.Constant()
	switch {
	case err == nil && reply.Status == http.StatusBadRequest && r.Code != nil:
		if eventFaults[*r.Code] == "" || *r.Code == incorrectIndex && indexIsFixed {
			return items, -1, fmt.Errorf("HTTP 400 with HEC code %d: check the token, its channel setting and the index", *r.Code)
		}
		if named = -1; r.InvalidEvent != nil {
			named = *r.InvalidEvent
		}
		return items, named, flow.Refusal(fmt.Sprintf("Splunk refuses it with code %d: %s", *r.Code, eventFaults[*r.Code]))
	case err == nil && reply.Status == http.StatusBadRequest:
		return items, -1, errors.New("HTTP 400 from something that is not a HEC: check the URL's port, and http or https")
	case err == nil && reply.Err() == nil && len(reply.Body) > 0 && !json.Valid(reply.Body):
		return items, -1, errors.New("the reply is not that of a HEC: check the URL's port")
	case err == nil && reply.Err() == nil && c.sink.config.Ack && r.AckID != nil:
		c.unindexed[*r.AckID] = append(c.unindexed[*r.AckID], items...)
	case err == nil && reply.Err() == nil && c.sink.config.Ack && c.Worker.Component.Counter("requests_without_ack").Add(1):
		c.Worker.Component.Log.Warn("ack is on, but the token has no indexer acknowledgement, so a 200 counts as delivered")
	}
	left, err = c.Outcome(items, reply, err)
	return left, -1, err
}

// awaitIndexing leaves in unindexed what has not been acknowledged in time.
func (c *connection) awaitIndexing() error {
	for start, pause := time.Now(), 20*time.Millisecond; len(c.unindexed) > 0 && time.Since(start) < ackTimeout; pause = min(2*pause, 2*time.Second) {
		time.Sleep(pause)
		if err := flow.Deliver(c.Worker, slices.Collect(maps.Keys(c.unindexed)), c.poll, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) poll(ids []int64) ([]int64, error) {
	question, _ := json.Marshal(map[string][]int64{"acks": ids}) // it always encodes
	reply, err := c.sink.Post(c.sink.ackURL, c.sink.Header, question)
	if err != nil {
		return ids, err
	}
	var r response
	_ = json.Unmarshal(reply.Body, &r) // any other reply acknowledges nothing, and the time runs out
	maps.DeleteFunc(c.unindexed, func(id int64, _ []post.Item) bool { return r.Acks[id] })
	return nil, nil
}
