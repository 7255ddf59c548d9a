package kafka

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/value"
)

// recordCost is about what a record takes besides its value.
const recordCost = 256

// messages leaves out tombstones and transactions' markers. The parcel's offset passes them all the same.
func (m *member) messages(records []*kgo.Record, p *partition) []driver.Message {
	messages := make([]driver.Message, 0, len(records))
	origins := make([]event.Origin, len(records))
	fields := meta.NewWriter(m.intake)
	for i, record := range records {
		if record.Value == nil || record.Attrs.IsControl() {
			continue
		}
		origin := &origins[i]
		*origin = m.intake.NewOrigin()
		origin.Place = p.place
		origin.Offset = record.Offset
		origin.HasOffset = true
		origin.Resumes = true
		origin.Input = p.input
		origin.Start = record.Offset
		messages = append(messages, driver.Message{Payload: lex.View(record.Value), Origin: origin})
		if m.source.isTopic {
			m.restore(&messages[len(messages)-1], record.Headers)
		} else if m.intake.ReadsAny() {
			origin.Meta = describe(fields, record)
		}
	}
	return messages
}

func describe(fields *meta.Writer, record *kgo.Record) value.Value {
	fields.Put("topic", value.String(record.Topic))
	readsHeaders := fields.Open("headers")
	if readsHeaders {
		for i, header := range record.Headers {
			// Of a repeated key, the last that has a value counts.
			replaces := func(later kgo.RecordHeader) bool { return later.Key == header.Key && later.Value != nil }
			if header.Value != nil && !slices.ContainsFunc(record.Headers[i+1:], replaces) {
				fields.Entry(header.Key, lex.View(header.Value))
			}
		}
		fields.Close()
	}
	if record.Key != nil {
		fields.Put("key", value.String(lex.View(record.Key)))
	}
	fields.Put("partition", value.Int(int64(record.Partition)))
	fields.Put("offset", value.Int(record.Offset))
	fields.Time("timestamp", record.Timestamp.Truncate(time.Millisecond))
	return fields.Done()
}

// restore gives an event of a Kafka-backed topic the $meta and $raw that it was published with.
func (m *member) restore(message *driver.Message, headers []kgo.RecordHeader) {
	for _, header := range headers {
		text := lex.View(header.Value)
		switch header.Key {
		case kafkaclient.VersionHeader:
			if text != kafkaclient.Version {
				message.Fault = "it was published in a format that this program does not know"
			}
		case kafkaclient.MetaHeader:
			m.parser.Release(0)
			message.Origin.Meta = value.JSON(string(m.parser.Sniff(text).AppendJSON(nil)))
		case kafkaclient.RawHeader:
			message.Raw = text
		}
	}
}
