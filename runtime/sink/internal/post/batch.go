package post

import (
	"cmp"
	"context"
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
)

// Item is an event in the destination's encoding.
type Item struct {
	Event *event.Event
	Text  []byte
	Class Class
}

// Label says how an event is grouped into requests.
type Label struct {
	// Group names the event's address, such as a log type. A request has events of only one group.
	Group string
	Class Class
}

// Batcher turns one connection's events into requests.
type Batcher struct {
	Output *driver.Output
	// MaxBytes and MaxItems bound a request. An item that is larger than MaxBytes is sent alone.
	MaxBytes, MaxItems int
	// Encode appends an event. It appends nothing for one that it has made a dead letter.
	Encode func(dst []byte, e *event.Event) ([]byte, Label)
	// Send makes one request, and accepts the items that the destination has taken.
	Send func(ctx context.Context, group string, items []Item) error
	// Classes is nil unless a template gives the events' classes.
	Classes *Classes

	// text has the encoded items of this Write.
	text []byte
	// refused has the classes that the destination has refused during this Write.
	refused map[Class]verdict
	// doubt is a driver.Refusal if items were set aside whose class is not proven to be at fault. Write returns it, so
	// that the core tries those items again.
	doubt error
}

// verdict is what becomes of the items of a refused class.
type verdict struct {
	reason    string
	isAtFault bool
}

// group is the items that go to one address.
type group struct {
	name  string
	items []Item
}

// Write is a driver.Writer.
func (b *Batcher) Write(ctx context.Context, events []event.Event) error {
	b.refused = nil
	b.doubt = nil
	err := b.sendAll(ctx, b.encode(events))
	b.text = driver.Reuse(b.text)
	return cmp.Or(err, b.doubt)
}

func (b *Batcher) sendAll(ctx context.Context, groups []group) error {
	for _, g := range groups {
		items := g.items
		for len(items) > 0 {
			if b.IsRefused(items[0].Class) {
				b.SetAside(items[0])
				items = items[1:]
				continue
			}
			count := b.fitting(items)
			err := b.Send(ctx, g.name, items[:count])
			if err != nil {
				return err
			}
			b.Output.Answered()
			items = items[count:]
		}
	}
	return nil
}

func (b *Batcher) encode(events []event.Event) (groups []group) {
	b.reserve(events)
	indexes := map[string]int{} // the place of each group in groups, by name
	index := 0                  // the place of the last event's group
	for i := range events {
		start := len(b.text)
		mark := b.Output.Mark()
		var label Label
		b.text, label = b.Encode(b.text, &events[i])
		name := label.Group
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
		if len(groups) == 1 && groups[0].items == nil {
			groups[0].items = make([]Item, 0, len(events)-i)
		}
		groups[index].items = append(groups[index].items, Item{&events[i], b.text[start:], label.Class})
	}
	return groups
}

// reserve makes room for the events in one step. Growing by appends would leave several old buffers, and the items
// spread over them.
func (b *Batcher) reserve(events []event.Event) {
	const envelopeRoom = 64
	total := 0
	for i := range events {
		total += len(events[i].JSON) + envelopeRoom
	}
	if cap(b.text) < total && total <= driver.LargestReused {
		b.text = make([]byte, 0, min(2*total, driver.LargestReused))
	}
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

// RefuseClass says that the destination has refused the class that these items share. The Write goes on without it.
func (b *Batcher) RefuseClass(items []Item, reason string) {
	if b.refused == nil {
		b.refused = map[Class]verdict{}
	}
	class := items[0].Class
	isAtFault := b.Classes.strike(class, strikesPerClass)
	b.refused[class] = verdict{reason: reason, isAtFault: isAtFault}
	for _, item := range items {
		b.SetAside(item)
	}
}

// IsRefused reports whether RefuseClass has been called for a class during this Write.
func (b *Batcher) IsRefused(class Class) bool {
	_, isRefused := b.refused[class]
	return isRefused
}

// SetAside handles an item whose class IsRefused, without sending it. If the class is proven to be at fault, the item
// becomes a dead letter. Otherwise the core will try it again.
func (b *Batcher) SetAside(item Item) {
	v := b.refused[item.Class]
	if v.isAtFault {
		b.Reject(item, v.reason)
	} else if b.doubt == nil {
		b.doubt = driver.Refusal(v.reason)
	}
}

// smallestRequest is a size that any destination which works will take.
const smallestRequest = 64 << 10

// Outcome gives Send's result for a reply whose status applies to all items. It accepts them after a success.
func (b *Batcher) Outcome(items []Item, reply Reply) error {
	err := cmp.Or(reply.Misconfiguration(items), reply.Err())
	switch {
	case err == nil:
		b.Accept(items)
	case reply.Status == http.StatusRequestEntityTooLarge:
		return b.TooLarge(items, err)
	}
	return err
}

// TooLarge gives Send's result for a request that was refused for its size. A single large item becomes a dead letter.
// For several items, it lowers MaxBytes. If even a small request is refused, the destination may be at fault, so the
// core must find out.
func (b *Batcher) TooLarge(items []Item, refusal error) error {
	switch {
	case size(items) <= smallestRequest:
	case len(items) == 1:
		b.Reject(items[0], refusal.Error())
		return nil
	default:
		b.MaxBytes = max(min(b.MaxBytes, size(items)/2), smallestRequest)
	}
	return refusal
}

func size(items []Item) (total int) {
	for _, item := range items {
		total += len(item.Text)
	}
	return total
}

// Join gives a body with the items' texts between an opening and a closing. It may be the Batcher's own memory,
// so the caller must neither change nor keep it.
func Join(opening string, items []Item, separator, closing string) []byte {
	if opening+separator+closing == "" && areAdjacent(items) {
		total := size(items)
		return items[0].Text[:total:total]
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

// areAdjacent reports whether there are items, and each text starts where the one before it ends.
func areAdjacent(items []Item) bool {
	if len(items) == 0 {
		return false
	}
	rest := items[0].Text[:cap(items[0].Text)]
	for _, item := range items {
		if len(item.Text) == 0 || len(rest) < len(item.Text) || &rest[0] != &item.Text[0] {
			return false
		}
		rest = rest[len(item.Text):]
	}
	return true
}
