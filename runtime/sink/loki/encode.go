package loki

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/template"
)

// stream is the entries of one write that share a tenant and labels.
type stream struct {
	// labels is a JSON object.
	tenant, labels string
	entries        []entry
}

// entry is an event as an element of a stream's values.
type entry struct {
	post.Item
	stream *stream
	// time is in nanoseconds since 1970.
	time     int64
	lineSize int
}

// encode sorts events into streams. It makes dead letters of those that Loki could not take.
func (c *connection) encode(events []event.Event, now time.Time) (streams []*stream) {
	w := c.batcher.Output
	byKey := map[string]*stream{}
	firstTime := c.sink.reserveTimes(now, len(events))
	add := func(e *event.Event, defaultTime int64) {
		defer w.Release(w.Mark())
		encoded, ok := c.encodeEntry(e, defaultTime)
		if !ok {
			return
		}
		key, tenantSize, ok := c.streamKey(e)
		if !ok {
			return
		}
		s := byKey[string(key)]
		if s == nil {
			hasRoom := c.sink.active.admit(key, now)
			if !hasRoom {
				w.Reject(e, "its labels would open more streams than max_streams: use labels with fewer values")
				return
			}
			text := string(key)
			s = &stream{tenant: text[:tenantSize], labels: text[tenantSize:]}
			byKey[text] = s
			streams = append(streams, s)
		}
		encoded.stream = s
		s.entries = append(s.entries, encoded)
	}
	for i := range events {
		add(&events[i], firstTime+int64(i))
	}
	return streams
}

func (c *connection) encodeEntry(e *event.Event, defaultTime int64) (_ entry, ok bool) {
	w := c.batcher.Output
	config := &c.sink.config
	body, ok := w.Body(config.Body, e)
	if !ok {
		return entry{}, false
	}
	stated, ok := w.Evaluate(config.Time, e)
	if !ok {
		return entry{}, false
	}
	nanoseconds := defaultTime
	if !stated.IsNull() {
		t, ok := refusal.LokiTime(w, e, config.Time.At, stated)
		if !ok {
			return entry{}, false
		}
		nanoseconds = t.UnixNano()
	}
	line := w.Format(body)
	start := len(c.text)
	c.text = append(c.text, `["`...)
	c.text = lex.AppendInt(c.text, nanoseconds)
	c.text = append(c.text, `",`...)
	c.text = lex.AppendQuoted(c.text, line)
	c.text = append(c.text, ']')
	return entry{Item: post.Item{Event: e, Text: c.text[start:]}, time: nanoseconds, lineSize: len(line)}, true
}

// streamKey gives an event's tenant, followed by its labels as a JSON object.
func (c *connection) streamKey(e *event.Event) (_ []byte, tenantSize int, ok bool) {
	w := c.batcher.Output
	config := &c.sink.config
	c.key, ok = w.Fill(c.key[:0], config.Tenant, e, template.AppendVerbatim)
	if ok && config.Tenant != nil {
		ok = refusal.LokiTenant(w, e, lex.View(c.key))
	}
	if !ok {
		return nil, 0, false
	}
	tenantSize = len(c.key)
	c.key = append(c.key, '{')
	count := 0
	for _, label := range config.Labels {
		v, ok := w.Evaluate(label.Value, e)
		if !ok {
			return nil, 0, false
		}
		text := w.Format(v)
		if v.IsNull() || text == "" {
			continue
		}
		ok = refusal.LokiLabel(w, e, label.Name, text)
		if !ok {
			return nil, 0, false
		}
		count++
		c.key = lex.AppendQuoted(lex.Separate(c.key), label.Name)
		c.key = lex.AppendQuoted(append(c.key, ':'), text)
	}
	c.key = append(c.key, '}')
	return c.key, tenantSize, refusal.LokiLabelCount(w, e, count)
}

// appendPush appends the body of a request. Entries of one stream are next to each other.
func appendPush(body []byte, entries []entry) []byte {
	body = append(body, `{"streams":[`...)
	for i, each := range entries {
		if i == 0 || entries[i-1].stream != each.stream {
			body = append(lex.Separate(body), `{"stream":`...)
			body = append(body, each.stream.labels...)
			body = append(body, `,"values":[`...)
		}
		body = append(lex.Separate(body), each.Text...)
		if i == len(entries)-1 || entries[i+1].stream != each.stream {
			body = append(body, "]}"...)
		}
	}
	return append(body, "]}"...)
}
