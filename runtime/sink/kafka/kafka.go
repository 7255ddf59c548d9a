// Package kafka is the sink that produces one Kafka record for each event.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// Config is the sink's keys.
type Config struct {
	Brokers     []string
	SASL        *setting.SASL
	TLS         *setting.TLS
	Topic       flow.Template
	Key         *flow.Expr
	Headers     []setting.Entry[*flow.Expr]
	Compression string
	Body        *flow.Expr
}

// Sink implements flow.Remote.
type Sink struct {
	flow.Confirmed
	config Config
	// carry is nil unless the records are those of a Kafka-backed topic.
	carry   *flow.Carry
	options []kgo.Opt
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// NewPublisher returns the sink for a Kafka-backed topic.
func NewPublisher(config Config, carry flow.Carry) *Sink { return &Sink{config: config, carry: &carry} }

var codecs = map[string]kgo.CompressionCodec{
	"": kgo.SnappyCompression(), "snappy": kgo.SnappyCompression(), "none": kgo.NoCompression(),
	"gzip": kgo.GzipCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// Open implements flow.SinkDriver.
func (s *Sink) Open(c *flow.Component) (err error) {
	s.options, err = kafkaclient.Options(c, s.config.Brokers, s.config.SASL, s.config.TLS)
	s.options = append(s.options, kgo.ProducerBatchCompression(codecs[s.config.Compression]), kgo.MaxBufferedRecords(1<<20),
		kgo.AllowAutoTopicCreation(), kgo.UnknownTopicRetries(2), kgo.MetadataMinAge(250*time.Millisecond), kgo.RecordDeliveryTimeout(15*time.Second))
	return err
}

// GatherSize implements flow.Remote.
func (*Sink) GatherSize() int { return 4 << 20 }

// Connect implements flow.SinkDriver.
func (s *Sink) Connect(w *flow.Worker) flow.Writer {
	c := &connection{sink: s, worker: w, unknown: map[string]time.Time{}}
	c.topic, c.isFixed = s.config.Topic.Constant()
	return c.write
}

type connection struct {
	sink    *Sink
	worker  *flow.Worker
	client  *kgo.Client
	topic   string
	isFixed bool
	// unknown has the topics that the brokers lack, with when they said so. Asking again is slow.
	unknown map[string]time.Time

	records []kgo.Record
	pending []*kgo.Record
	// text has what the records do not share with their events.
	text []byte
}

const rememberUnknown = 30 * time.Second

func (c *connection) write(events []event.Event) (err error) {
	if c.client == nil {
		if c.client, err = kgo.NewClient(c.sink.options...); err != nil {
			return err
		}
	}
	c.records, c.pending, c.text = slices.Grow(c.records[:0], len(events))[:len(events)], c.pending[:0], c.text[:0]
	defer clear(c.records)
	for i := range events {
		if c.encode(&c.records[i], &events[i]) {
			c.pending = append(c.pending, &c.records[i])
		}
	}
	var indexes map[*kgo.Record]int
	return flow.Deliver(c.worker, c.pending, c.produce, func(record *kgo.Record, reason string) {
		if indexes == nil {
			indexes = map[*kgo.Record]int{}
			for i := range c.records {
				indexes[&c.records[i]] = i
			}
		}
		c.worker.Reject(&events[indexes[record]], reason)
	})
}

func (c *connection) produce(records []*kgo.Record) (left []*kgo.Record, err error) {
	if len(c.unknown) > 0 && !slices.ContainsFunc(records, func(record *kgo.Record) bool { return time.Since(c.unknown[record.Topic]) > rememberUnknown }) {
		return records, flow.Refusal(noSuchTopic)
	}
	for _, result := range c.client.ProduceSync(context.Background(), records...) {
		if result.Err == nil {
			continue
		}
		result.Record.Timestamp = time.Time{} // the delivery timeout counts from it
		left = append(left, result.Record)
		if cause := c.classify(result); err == nil || !errors.As(cause, new(flow.Refusal)) {
			err = cause
		}
	}
	return left, err
}

const noSuchTopic = "the brokers have no topic of the name that the template gives"

func (c *connection) classify(result kgo.ProduceResult) error {
	cause, _ := errors.AsType[*kerr.Error](result.Err)
	switch {
	case cause == kerr.MessageTooLarge || cause == kerr.RecordListTooLarge || cause == kerr.InvalidRecord:
		return flow.Refusal("Kafka refuses it: " + cause.Message)
	case !c.isFixed && (cause == kerr.UnknownTopicOrPartition || cause == kerr.InvalidTopicException):
		if len(c.unknown) > 1<<12 {
			clear(c.unknown)
		}
		c.unknown[result.Record.Topic] = time.Now()
		c.client.PurgeTopicsFromProducing(result.Record.Topic)
		return flow.Refusal(noSuchTopic)
	case c.isFixed:
		return fmt.Errorf("topic %s: %w", c.topic, result.Err)
	}
	return result.Err
}
