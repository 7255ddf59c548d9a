package kafka

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/template"
	"github.com/pipec-dev/pipec/runtime/value"
)

// keep gives a value's text in memory that lasts for the batch.
func (c *connection) keep(v value.Value) []byte {
	start := len(c.text)
	c.text = append(c.text, c.worker.Format(v)...)
	if len(c.text) == start {
		return []byte{} // Kafka would take nil for null
	}
	return c.text[start:]
}

// encode reports false if the event has become a dead letter.
func (c *connection) encode(record *kgo.Record, e *event.Event) bool {
	w := c.worker
	config := &c.sink.config
	defer w.Release(w.Mark())
	record.Value = lex.Bytes(e.JSON)
	if config.Body != nil {
		body, ok := w.Body(config.Body, e)
		record.Value = c.keep(body)
		if !ok {
			return false
		}
	}
	key, ok := w.Evaluate(config.Key, e)
	if !ok {
		return false
	}
	ok = c.setTopic(record, e)
	if !ok {
		return false
	}
	if !key.IsNull() {
		record.Key = c.keep(c.canonical(key))
	}
	for _, header := range config.Headers {
		v, ok := w.Evaluate(header.Value, e)
		if !ok {
			return false
		}
		if !v.IsNull() {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.Name, Value: c.keep(v)})
		}
	}
	if c.sink.carry != nil {
		record.Headers = c.carried(e)
	}
	return true
}

// canonical gives one spelling to the equal keys of a Kafka-backed topic, which must share a partition.
func (c *connection) canonical(key value.Value) value.Value {
	if c.sink.carry == nil || key.Kind() == value.KindString {
		return key
	}
	if number, ok := key.Number(); ok {
		return number
	}
	return value.String(lex.View(c.worker.AppendIdentity(nil, key)))
}

// setTopic reports false if the event has become a dead letter.
func (c *connection) setTopic(record *kgo.Record, e *event.Event) bool {
	if !c.isFixed {
		name := c.worker.Buffer()
		var ok bool
		*name, ok = c.worker.Fill(*name, c.sink.config.Topic, e, template.AppendVerbatim)
		if !ok {
			return false
		}
		if lex.View(*name) != c.topic || c.topic == "" {
			ok = refusal.KafkaTopic(c.worker, e, lex.View(*name))
			if !ok {
				return false
			}
			c.topic = string(*name)
		}
	}
	record.Topic = c.topic
	return true
}

var versionOnly = []kgo.RecordHeader{{Key: kafkaclient.VersionHeader, Value: []byte(kafkaclient.Version)}}

// carried gives the headers of a record in a Kafka-backed topic: the version, and what is stored of $meta and $raw.
func (c *connection) carried(e *event.Event) []kgo.RecordHeader {
	headers := versionOnly
	if meta := c.sink.carry.MetaOf(&c.worker.Context, e); meta.Exists() {
		headers = append(headers, kgo.RecordHeader{Key: kafkaclient.MetaHeader, Value: c.keep(meta)})
	}
	if c.sink.carry.Raw && e.Raw != "" {
		headers = append(headers, kgo.RecordHeader{Key: kafkaclient.RawHeader, Value: lex.Bytes(e.Raw)})
	}
	return headers
}
