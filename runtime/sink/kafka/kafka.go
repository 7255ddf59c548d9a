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

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/kafkaclient"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	Brokers     []string
	SASL        *setting.SASL
	TLS         *setting.TLS
	Topic       template.Template
	Key         *template.Expr
	Headers     []setting.Entry[*template.Expr]
	Compression string
	Body        *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	driver.Confirmed
	config Config
	// carry is nil unless the records are those of a Kafka-backed topic.
	carry   *driver.Carry
	options []kgo.Opt
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// NewPublisher returns the sink for a Kafka-backed topic.
func NewPublisher(config Config, carry driver.Carry) *Sink {
	return &Sink{config: config, carry: &carry}
}

var codecs = map[string]kgo.CompressionCodec{
	"": kgo.SnappyCompression(), "snappy": kgo.SnappyCompression(), "none": kgo.NoCompression(),
	"gzip": kgo.GzipCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// Open implements driver.Sink.
func (s *Sink) Open(c *driver.Host) (err error) {
	s.options, err = kafkaclient.Options(c, s.config.Brokers, s.config.SASL, s.config.TLS)
	s.options = append(s.options, kgo.ProducerBatchCompression(codecs[s.config.Compression]), kgo.MaxBufferedRecords(1<<20),
		kgo.AllowAutoTopicCreation(), kgo.UnknownTopicRetries(2), kgo.MetadataMinAge(250*time.Millisecond), kgo.RecordDeliveryTimeout(15*time.Second))
	return err
}

// GatherSize implements driver.Remote.
func (*Sink) GatherSize() int { return 4 << 20 }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	c := &connection{sink: s, worker: w, unknown: map[string]time.Time{}}
	c.topic, c.isFixed = s.config.Topic.Constant()
	return c.write
}

type connection struct {
	sink    *Sink
	worker  *driver.Output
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

func (c *connection) write(ctx context.Context, events []event.Event) (err error) {
	if c.client == nil {
		if c.client, err = kgo.NewClient(c.sink.options...); err != nil {
			return driver.Fatal{Cause: err}
		}
	}
	c.records = slices.Grow(c.records[:0], len(events))[:len(events)]
	c.pending = c.pending[:0]
	defer c.forget()
	for i := range events {
		record, e := &c.records[i], &events[i]
		isEncoded := c.encode(record, e)
		switch {
		case !isEncoded:
		case len(c.unknown) > 0 && time.Since(c.unknown[record.Topic]) < rememberUnknown:
			c.worker.Reject(e, noSuchTopic)
		default:
			c.pending = append(c.pending, record)
		}
	}
	results := c.client.ProduceSync(ctx, c.pending...)
	if results.FirstErr() == nil {
		return nil
	}
	return c.sortOut(results, events)
}

// forget lets go of what the records point to.
func (c *connection) forget() {
	clear(c.records)
	c.text = driver.Reuse(c.text)
}

// sortOut accepts and rejects events by their results. Of the errors of the others, it prefers one that
// blames no event.
func (c *connection) sortOut(results kgo.ProduceResults, events []event.Event) (err error) {
	eventOf := make(map[*kgo.Record]*event.Event, len(events))
	for i := range events {
		eventOf[&c.records[i]] = &events[i]
	}
	for _, result := range results {
		e := eventOf[result.Record]
		if result.Err == nil {
			c.worker.Accept(e)
			continue
		}
		fault, cause := c.classify(result)
		if fault != "" {
			c.worker.Reject(e, fault)
		} else if err == nil || !errors.As(cause, new(driver.Refusal)) {
			err = cause
		}
	}
	return err
}

const (
	noSuchTopic = "the brokers have no topic of the name that the template gives"
	// largestRecord is the most that the client puts into a batch.
	largestRecord = 1_000_000
)

// classify gives what is wrong with a record where that is certain, or else an error for the Writer.
func (c *connection) classify(result kgo.ProduceResult) (fault string, err error) {
	cause, _ := errors.AsType[*kerr.Error](result.Err)
	switch {
	case cause == kerr.MessageTooLarge && len(result.Record.Value) > largestRecord:
		return "Kafka refuses it: " + cause.Message, nil
	case cause == kerr.MessageTooLarge || cause == kerr.RecordListTooLarge || cause == kerr.InvalidRecord:
		return "", driver.Refusal("Kafka refuses it: " + cause.Message)
	case !c.isFixed && (cause == kerr.UnknownTopicOrPartition || cause == kerr.InvalidTopicException):
		c.noteUnknown(result.Record.Topic)
		return noSuchTopic, nil
	case c.isFixed:
		return "", fmt.Errorf("topic %s: %w", c.topic, result.Err)
	}
	return "", result.Err
}

func (c *connection) noteUnknown(topic string) {
	if time.Since(c.unknown[topic]) < rememberUnknown {
		return
	}
	if len(c.unknown) > 1<<12 {
		clear(c.unknown)
	}
	c.unknown[topic] = time.Now()
	c.client.PurgeTopicsFromProducing(topic)
}
