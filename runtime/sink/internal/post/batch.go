package post

import (
	"errors"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
)

// Item is an event in the destination's encoding.
type Item struct {
	Event *event.Event
	Text  []byte
}

// Batcher turns one connection's events into requests.
type Batcher struct {
	Worker *flow.Worker
	// MaxBytes and MaxItems bound a request, but for an item that is larger by itself.
	MaxBytes, MaxItems int
	// Encode appends an event, and names the group that it must be sent with. It appends nothing for an
	// event that it has made a dead letter.
	Encode func(dst []byte, e *event.Event) (_ []byte, group string)
	// Send makes one request. It gives the items that are left, with an error as flow.Deliver takes it.
	Send func(group string, items []Item) (left []Item, err error)

	text []byte
}

// Group is the items that go to one address.
type Group struct {
	Name  string
	Items []Item
}

// Write is a flow.Writer.
func (b *Batcher) Write(events []event.Event) error { return b.Deliver(b.Groups(events)) }

// Groups encodes events. The result lasts until the next call.
func (b *Batcher) Groups(events []event.Event) (groups []Group) {
	index, indexes := 0, map[string]int{}
	b.text = b.text[:0]
	for i := range events {
		start, mark := len(b.text), b.Worker.Mark()
		var name string
		b.text, name = b.Encode(b.text, &events[i])
		if b.Worker.Release(mark); len(b.text) == start {
			continue
		}
		if groups == nil || groups[index].Name != name {
			var known bool
			if index, known = indexes[name]; !known {
				index, indexes[name], groups = len(groups), len(groups), append(groups, Group{Name: name})
			}
		}
		groups[index].Items = append(groups[index].Items, Item{&events[i], b.text[start:]})
	}
	return groups
}

// Deliver sends groups, for as long as it takes.
func (b *Batcher) Deliver(groups []Group) error {
	for _, group := range groups {
		for items := group.Items; len(items) > 0; {
			count := 1
			for size := len(items[0].Text); count < min(len(items), b.MaxItems) && size+len(items[count].Text) <= b.MaxBytes; count++ {
				size += len(items[count].Text)
			}
			try := func(items []Item) ([]Item, error) { return b.Send(group.Name, items) }
			if err := flow.Deliver(b.Worker, items[:count], try, b.Reject); err != nil {
				return err
			}
			items = items[count:]
		}
	}
	return nil
}

// Reject makes an item a dead letter.
func (b *Batcher) Reject(item Item, reason string) { b.Worker.Reject(item.Event, reason) }

// Outcome is Send's result for a plain reply. After a 413, later requests are smaller from the start.
func (b *Batcher) Outcome(items []Item, reply Reply, err error) ([]Item, error) {
	if err == nil {
		err = reply.Err()
	}
	if err == nil {
		return nil, nil
	}
	if reply.Status == http.StatusRequestEntityTooLarge && len(items) > 1 && errors.As(err, new(flow.Refusal)) {
		b.MaxBytes = max(min(b.MaxBytes, size(items)/2), 64<<10)
	}
	return items, err
}

func size(items []Item) (total int) {
	for _, item := range items {
		total += len(item.Text)
	}
	return total
}

// Join gives a new body, with the items' texts between an opening and a closing.
func Join(opening string, items []Item, separator, closing string) []byte {
	body := append(make([]byte, 0, len(opening)+size(items)+len(items)*len(separator)+len(closing)), opening...)
	for i, item := range items {
		if i > 0 {
			body = append(body, separator...)
		}
		body = append(body, item.Text...)
	}
	return append(body, closing...)
}
