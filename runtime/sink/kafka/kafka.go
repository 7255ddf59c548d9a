// Package kafka is the sink that produces one Kafka record for each event.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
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
	// carry is nil unless the sink writes the records of a Kafka-backed topic.
	carry   *driver.Carry
	options []kgo.Opt
	host    *driver.Host
	// writing counts the writes in progress. complaint is the latest error that a client has logged during one.
	writing   atomic.Int32
	complaint atomic.Pointer[error]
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
	s.host = c
	s.options, err = kafkaclient.Options(s.config.Brokers, s.config.SASL, s.config.TLS, s.complain)
	s.options = append(s.options,
		kgo.MaxBufferedRecords(1<<20), // the core bounds a write, in bytes
		kgo.AllowAutoTopicCreation(),
		// The client gives up soon, so that the core shows the error and does the retrying.
		kgo.UnknownTopicRetries(2),
		kgo.MetadataMinAge(250*time.Millisecond),
		kgo.RecordDeliveryTimeout(15*time.Second),
	)
	return err
}

// complain shows a client's error as the sink's trouble. It ignores the errors of an idle client: only a successful
// write ends the trouble, and none may come.
func (s *Sink) complain(err error) {
	if s.writing.Load() > 0 {
		s.complaint.Store(&err)
		s.host.Trouble(err)
	}
}

// GatherSize implements driver.Remote.
func (*Sink) GatherSize() int { return 4 << 20 }

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	c := &connection{sink: s, worker: w, compression: s.config.Compression, denials: denials{topics: map[string]denial{}}}
	c.topic, c.isFixed = s.config.Topic.Constant()
	return c.write
}

type connection struct {
	sink    *Sink
	worker  *driver.Output
	client  *kgo.Client
	topic   string
	isFixed bool
	// compression is the key of codecs that is in use. "" is the default, until the brokers refuse it.
	compression string
	denials     denials

	records []kgo.Record
	pending []*kgo.Record
	// text has what the records do not share with their events.
	text []byte
}

func (c *connection) write(ctx context.Context, events []event.Event) (err error) {
	c.sink.writing.Add(1)
	defer c.sink.writing.Add(-1)
	if c.client == nil {
		c.client, err = kgo.NewClient(append(slices.Clip(c.sink.options), kgo.ProducerBatchCompression(codecs[c.compression]))...)
		if err != nil {
			return driver.Fatal{Cause: err}
		}
	}
	c.records = slices.Grow(c.records[:0], len(events))[:len(events)]
	c.pending = c.pending[:0]
	defer c.forget()
	for i := range events {
		isEncoded := c.encode(&c.records[i], &events[i])
		if isEncoded {
			c.pending = append(c.pending, &c.records[i])
		}
	}
	earlier := c.sink.complaint.Load()
	allowed, denied := c.denials.recheck(ctx, c.client, c.pending)
	results := c.client.ProduceSync(ctx, allowed...)
	c.denials.noteAccepted(results)
	results = append(results, denied...)
	if results.FirstErr() == nil {
		return nil
	}
	err = c.sortOut(results, events)
	latest := c.sink.complaint.Load()
	if latest != earlier && errors.Is(err, kgo.ErrRecordTimeout) {
		return fmt.Errorf("records have timed out: %w", *latest)
	}
	return err
}

// forget lets go of what the records point to.
func (c *connection) forget() {
	clear(c.records)
	c.text = driver.Reuse(c.text)
}

// sortOut accepts the events that were produced, and rejects those that are certainly bad. For the rest it gives one
// error, and prefers one that is no driver.Refusal, so that the core retries before it searches for a bad event.
func (c *connection) sortOut(results kgo.ProduceResults, events []event.Event) (err error) {
	eventOf := make(map[*kgo.Record]*event.Event, len(events))
	for i := range events {
		eventOf[&c.records[i]] = &events[i]
	}
	now := time.Now()
	var clientErr error
	for _, result := range results {
		e := eventOf[result.Record]
		if result.Err == nil {
			c.worker.Accept(e)
			continue
		}
		fault, cause := c.classify(result, now)
		switch {
		case fault != "":
			c.worker.Reject(e, fault)
		case cause == nil:
			clientErr = result.Err
		case err == nil || !driver.IsRefusal(cause):
			err = cause
		}
	}
	if clientErr != nil {
		return c.startOver(clientErr)
	}
	return err
}

// largestRecord is the most that the client puts into a batch.
const largestRecord = 1_000_000

// classify explains a failed record. It gives a fault, the reason for a dead letter, if the record is certainly bad. It
// gives an error if the record may be bad. It gives neither for a failure of the client or the brokers.
func (c *connection) classify(result kgo.ProduceResult, now time.Time) (fault string, err error) {
	cause, _ := errors.AsType[*kerr.Error](result.Err)
	switch {
	case cause == kerr.MessageTooLarge && len(result.Record.Value) > largestRecord:
		return "Kafka refuses it: " + cause.Message, nil
	case cause == kerr.MessageTooLarge || cause == kerr.RecordListTooLarge || cause == kerr.InvalidRecord:
		return "", driver.Refusal("Kafka refuses it: " + cause.Message)
	case !c.isFixed && cause == kerr.InvalidTopicException:
		return noSuchTopic, nil
	case !c.isFixed && isDenial(cause):
		return c.denials.judge(result.Record.Topic, cause, now)
	}
	return "", nil
}

// startOver gives the next attempt a new client, since a client never gets over some failures: a topic that was
// created again, or a refused producer ID. It gives the error for the Writer.
func (c *connection) startOver(cause error) error {
	c.client.Close()
	c.client = nil
	isCodecRefused := errors.Is(cause, kerr.UnsupportedForMessageFormat) || errors.Is(cause, kerr.UnsupportedCompressionType)
	if isCodecRefused && c.compression == "" {
		c.compression = "none"
		c.sink.host.Warn("compression_refused", 1, `the brokers refuse snappy, so records go uncompressed, as with compression: "none"`)
		return cause
	}
	if c.isFixed {
		cause = fmt.Errorf("topic %s: %w", c.topic, cause)
	}
	return kafkaclient.Explain(cause)
}
