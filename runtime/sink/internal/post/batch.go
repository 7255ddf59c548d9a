package post

import (
	"context"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
)

// Item is an event in the destination's encoding.
type Item struct {
	Event *event.Event
	Text  []byte
}

// Batcher turns one connection's events into requests.
type Batcher struct {
	Output *driver.Output
	// MaxBytes and MaxItems bound a request, but for an item that is larger by itself.
	MaxBytes, MaxItems int
	// Encode appends an event, and names the group that it must be sent with. It appends nothing for an
	// event that it has made a dead letter.
	Encode func(dst []byte, e *event.Event) (_ []byte, group string)
	// Send makes one request, and accepts the items that the destination has taken.
	Send func(ctx context.Context, group string, items []Item) error

	text []byte
}

// group is the items that go to one address.
type group struct {
	name  string
	items []Item
}

// Write is a driver.Writer.
func (b *Batcher) Write(ctx context.Context, events []event.Event) error {
	defer func() { b.text = driver.Reuse(b.text) }()
	for _, g := range b.encode(events) {
		for items := g.items; len(items) > 0; {
			count := b.fitting(items)
			if err := b.Send(ctx, g.name, items[:count]); err != nil {
				return err
			}
			b.Output.Answered()
			items = items[count:]
		}
	}
	return nil
}

func (b *Batcher) encode(events []event.Event) (groups []group) {
	index, indexes := 0, map[string]int{}
	for i := range events {
		start, mark := len(b.text), b.Output.Mark()
		var name string
		b.text, name = b.Encode(b.text, &events[i])
		b.Output.Release(mark)
		if len(b.text) == start {
			continue
		}
		if groups == nil || groups[index].name != name {
			if _, isKnown := indexes[name]; !isKnown {
				indexes[name] = len(groups)
				groups = append(groups, group{name: name})
			}
			index = indexes[name]
		}
		groups[index].items = append(groups[index].items, Item{&events[i], b.text[start:]})
	}
	return groups
}

// fitting gives how many items to put into one request.
func (b *Batcher) fitting(items []Item) int {
	count, size := 1, len(items[0].Text)
	for count < min(len(items), b.MaxItems) && size+len(items[count].Text) <= b.MaxBytes {
		size += len(items[count].Text)
		count++
	}
	return count
}

// Accept says that the destination has the items.
func (b *Batcher) Accept(items []Item) {
	for _, item := range items {
		b.Output.Accept(item.Event)
	}
}

// Reject makes an item a dead letter.
func (b *Batcher) Reject(item Item, reason string) { b.Output.Reject(item.Event, reason) }

// smallestRequest is a size that any destination which works will take.
const smallestRequest = 64 << 10

// Outcome is Send's result for a plain reply. After a 413, later requests are smaller from the start.
func (b *Batcher) Outcome(items []Item, reply Reply, err error) error {
	if err == nil {
		err = reply.Err()
	}
	isTooLarge := reply.Status == http.StatusRequestEntityTooLarge && size(items) > smallestRequest
	switch {
	case err == nil:
		b.Accept(items)
	case isTooLarge && len(items) == 1:
		b.Reject(items[0], err.Error())
		return nil
	case isTooLarge:
		b.MaxBytes = max(min(b.MaxBytes, size(items)/2), smallestRequest)
	}
	return err
}

func size(items []Item) (total int) {
	for _, item := range items {
		total += len(item.Text)
	}
	return total
}

// Join gives a body with the items' texts between an opening and a closing. The transport may go on reading it
// after the call, so it is a copy, unless it is so large that the Batcher will not use its memory again.
func Join(opening string, items []Item, separator, closing string) []byte {
	if len(items) == 1 && opening+closing == "" && len(items[0].Text) > driver.LargestReused {
		return items[0].Text
	}
	body := append(make([]byte, 0, len(opening)+size(items)+len(items)*len(separator)+len(closing)), opening...)
	for i, item := range items {
		if i > 0 {
			body = append(body, separator...)
		}
		body = append(body, item.Text...)
	}
	return append(body, closing...)
}
