package summarize

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// loader reads a journal.
type loader struct {
	// header is the step's own until the journal gives one.
	header   header
	shards   int
	ledger   *state.Ledger
	timeline *timeline
	context  value.Context

	// windows are in the order in which they closed, with the open ones anywhere among them.
	windows []*window
	byName  map[string]*window
	current *window
}

func unlimited() value.Context {
	return value.Context{Limits: value.Limits{EventSize: math.MaxInt, Depth: math.MaxInt}}
}

// section reads one section of the journal, and reports whether all of it was readable.
func (l *loader) section(content []byte) bool {
	r := frame.Reader{Rest: content}
	r.Number() // the count of held events, which only package state reads
	for len(r.Rest) > 0 {
		isRead := l.entry(r.Take(1)[0], &r)
		if !isRead {
			return false
		}
	}
	return !r.IsDamaged
}

func (l *loader) entry(tag byte, r *frame.Reader) (isRead bool) {
	switch tag {
	case tagHeader:
		var stored header
		err := json.Unmarshal(r.Take(r.Number()), &stored)
		isRead = err == nil && stored.isKnown()
		if isRead {
			l.header = stored
		}
		return isRead
	case tagWindow:
		l.window(r)
	case tagGroup:
		line := r.Take(uint64(bytes.IndexByte(r.Rest, '\n') + 1))
		defer l.context.Release(0)
		return l.current != nil && l.current.loadGroup(&l.context, lex.View(line))
	case tagDelivered:
		w := l.byName[r.Text()]
		if w != nil {
			w.isDelivered.Store(true)
			w.shards = nil
		}
	case tagMarks:
		l.ledger.Load(r)
	case tagClosed:
		l.closed(r)
	case tagTrack:
		t := l.timeline.trackOf(trackKey{r.Text(), r.Text()})
		t.newest = r.Signed()
		t.leap = r.Signed()
		t.order = event.Order(r.Number())
	default:
		return false
	}
	return true
}

func (l *loader) window(r *frame.Reader) {
	name := strings.Clone(r.Text())
	key := windowKey{End: r.Signed(), IsLate: r.Number() != 0}
	w := l.byName[name]
	if w == nil || w.isDelivered.Load() {
		w = newWindow(new(l.header.definition), key, l.shards)
		w.name = name
		l.byName[name] = w
		l.windows = append(l.windows, w)
	}
	isClosed := r.Number() != 0
	if isClosed {
		w.stage = closing
	}
	w.events.Store(int64(r.Number()))
	l.current = w
}

func (l *loader) closed(r *frame.Reader) {
	l.timeline.closedThrough = r.Signed()
	clear(l.timeline.closedAhead)
	for count := r.Number(); count > 0 && !r.IsDamaged; count-- {
		l.timeline.closedAhead[r.Signed()] = struct{}{}
	}
}

// loadGroup reads what appendGroup wrote, and reports whether it has that shape.
func (w *window) loadGroup(c *value.Context, line string) bool {
	parts := slices.Collect(c.Sniff(line).Elements())
	if len(parts) != 2+2*len(w.Aggregates) || parts[1].Kind() != value.KindList || parts[1].Count() != len(w.By) {
		return false
	}
	id := digest.Of(c, slices.Collect(parts[1].Elements())...)
	shard := &w.shards[w.shardOf(id)]
	g := shard.groups[id]
	if g == nil {
		cells := make([]cell, len(w.Aggregates))
		g = &group{by: strings.Clone(c.Encode(parts[1])), cells: cells, durable: cells}
		g.rank, _ = parts[0].Int64()
		shard.add(id, g)
		w.created.Store(max(w.created.Load(), g.rank))
		w.size.Add(int64(groupCost + len(g.by) + cellsSize(cells)))
	}
	for i, aggregate := range w.Aggregates {
		w.loadCell(c, &g.cells[i], aggregate.Func, parts[3+2*i])
		g.cells[i].count, _ = parts[2+2*i].Int64()
	}
	return c.TakeFailure() == ""
}

func (w *window) loadCell(c *value.Context, cl *cell, f Func, saved value.Value) {
	arguments := saved.Elements()
	if !f.keepsSet() {
		// The saved value is folded into an empty cell as if it were an argument, which gives the cell that value.
		cl.count = 0
		cl.number = value.Null()
		arguments = slices.Values([]value.Value{saved})
	}
	for argument := range arguments {
		mark := c.Mark()
		ch := cl.plan(c, f, argument)
		w.size.Add(int64(cl.growth(f, &ch)))
		cl.apply(f, &ch)
		c.Release(mark)
	}
}
