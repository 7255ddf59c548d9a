package elasticsearch

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
)

func (c *connection) send(ctx context.Context, _ string, items []post.Item) error {
	header := post.NewHeader()
	header.Set("Content-Type", "application/x-ndjson")
	request := post.Request{Address: c.sink.bulkURL, Header: header, Body: post.Join("", items, "", ""), Auth: c.sink.config.Auth}
	var results []result
	request.ReadSuccess = func(body io.Reader) (err error) {
		results, err = readResults(body, len(items))
		return err
	}
	reply, err := c.sink.Post(ctx, request)
	switch {
	case err != nil:
		return err
	case !reply.IsSuccess():
		return c.Outcome(items, reply)
	case results == nil:
		c.accept(items)
		return nil
	}
	return c.settle(items, results)
}

func (c *connection) accept(items []post.Item) {
	c.Accept(items)
	if c.Classes != nil && len(items) > 0 {
		c.Classes.NoteTaken(items)
	}
}

// settle gives each item its own fate. It leaves those that should be tried again to the core, with an error.
func (c *connection) settle(items []post.Item, results []result) error {
	var taken []post.Item
	duplicates := 0
	for i, item := range items {
		// The document with that ID is this event, from an earlier attempt, unless the ID is badly chosen.
		if results[i].fate == conflicting && hasID(item) {
			results[i].fate = stored
			duplicates++
		}
		if results[i].fate == stored {
			taken = append(taken, item)
		}
	}
	c.accept(taken)
	if duplicates > 0 {
		c.Output.Host.Warn("duplicate_ids", duplicates,
			"an event is not stored, since the index has a document with its id: unless it is a repeat, choose an id that no two events share")
	}
	var trouble, doubt error
	for i, item := range items {
		r := results[i]
		switch {
		case r.fate == stored:
		case r.fate == badIndex && c.IsRefused(item.Class):
			c.SetAside(item)
		case r.fate == badIndex && c.Classes != nil:
			c.RefuseClass(items[i:i+1], r.reason)
		case r.fate == badIndex || r.fate == badDestination:
			trouble = errors.New(r.reason)
		case r.fate == unwritableIndex:
			trouble = fmt.Errorf("index %s: %s", indexOf(item), r.reason)
		case r.fate == misfit || len(taken) > 0:
			c.Reject(item, r.reason)
		default:
			// Nothing shows that the cluster works, so the core must find out who is at fault.
			doubt = driver.Refusal(r.reason)
		}
	}
	if trouble != nil {
		return trouble
	}
	return doubt
}
