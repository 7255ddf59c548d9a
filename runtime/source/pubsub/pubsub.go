// Package pubsub is the source that pulls messages from Google Cloud Pub/Sub.
package pubsub

import (
	"context"
	"errors"
	"sync"
	"time"

	"cloud.google.com/go/pubsub/v2"
	"golang.org/x/sync/semaphore"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/googleclient"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
)

// Config is the source's keys.
type Config struct {
	Project      string
	Credentials  secret.Secret
	Subscription string
}

// Source implements driver.Source.
type Source struct {
	config Config
	host   *driver.Host
	client *pubsub.Client
	// received has the messages that wait to be gathered into a parcel.
	received chan *pubsub.Message
	// room bounds their bytes, since the library stops counting a message when it has handed it over.
	room *semaphore.Weighted
	// finished is closed when the library has sent its last acknowledgement.
	finished chan struct{}
	// handing is read-locked while a message is put into received. It is write-locked to set stopped and close that
	// channel.
	handing sync.RWMutex
	stopped bool
}

const (
	maxOutstanding = 10_000
	// waitingBytes is the room of the messages that wait to be gathered.
	waitingBytes = 4 * driver.ParcelSize
)

func roomFor(message *pubsub.Message) int64 { return int64(min(len(message.Data), waitingBytes)) }

// New returns the source.
func New(config Config) *Source {
	return &Source{config: config, received: make(chan *pubsub.Message, 1024), room: semaphore.NewWeighted(waitingBytes), finished: make(chan struct{})}
}

// Open implements driver.Source.
func (s *Source) Open(c *driver.Host) (err error) {
	s.host = c
	s.client, err = googleclient.PubSub(c, s.config.Project, s.config.Credentials)
	c.OnExit(func() error {
		select {
		case <-s.finished:
		case <-time.After(3 * time.Second): // behind a stuck sink, it would wait for ever
		}
		return nil
	})
	return err
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	go s.receive(ctx, in.Readers())
	go func() {
		<-ctx.Done()
		s.handing.Lock()
		defer s.handing.Unlock()
		s.stopped = true
		close(s.received)
	}()
	reader := in.NewReader()
	for first := range s.received {
		gathered := s.gather(first)
		s.host.Recovered()
		for _, message := range gathered {
			s.room.Release(roomFor(message))
		}
		reader.Submit(s.parcel(in, gathered))
	}
	return nil
}

// gather gives a message, and as many of those that are already waiting as suit one parcel.
func (s *Source) gather(first *pubsub.Message) []*pubsub.Message {
	gathered := []*pubsub.Message{first}
	size := len(first.Data)
	for size < driver.ParcelSize && len(s.received) > 0 {
		next := <-s.received
		gathered = append(gathered, next)
		size += len(next.Data)
	}
	return gathered
}

var errStreamEnded = errors.New("the stream has ended")

func (s *Source) receive(ctx context.Context, streams int) {
	defer close(s.finished)
	// The service applies the limit to each stream.
	outstandingBytes := max(int(s.host.Limits.Memory/4)/streams, 1)
	subscriber := s.client.Subscriber(s.config.Subscription)
	subscriber.ReceiveSettings = pubsub.ReceiveSettings{
		NumGoroutines: streams, MaxOutstandingMessages: maxOutstanding, MaxOutstandingBytes: outstandingBytes,
		MaxExtension: 7 * 24 * time.Hour, MaxDurationPerAckExtension: 20 * time.Second,
	}
	_ = s.host.Retry(ctx, func() error { // it ends only with ctx
		err := subscriber.Receive(ctx, s.hand)
		if err != nil || ctx.Err() != nil {
			return googleclient.Explain(err)
		}
		return errStreamEnded
	})
}

func (s *Source) hand(_ context.Context, message *pubsub.Message) {
	s.handing.RLock()
	defer s.handing.RUnlock()
	if s.stopped {
		message.Nack()
		return
	}
	_ = s.room.Acquire(context.Background(), roomFor(message)) // only the context could fail it
	s.received <- message
}

func (s *Source) parcel(in driver.Intake, gathered []*pubsub.Message) driver.Parcel {
	messages := make([]driver.Message, len(gathered))
	origins := make([]event.Origin, len(gathered))
	fields := meta.NewWriter(in)
	for i, message := range gathered {
		fields.Map("attributes", message.Attributes)
		fields.Text("subscription", s.config.Subscription)
		fields.Text("message_id", message.ID)
		fields.Text("ordering_key", message.OrderingKey)
		fields.Time("publish_time", message.PublishTime)
		origins[i] = in.NewOrigin()
		origins[i].Place = event.Object("message_id", message.ID)
		origins[i].Meta = fields.Done()
		origins[i].Resumes = true
		messages[i] = driver.Message{Payload: lex.View(message.Data), Origin: &origins[i]}
		message.Data = nil // the message is kept for its acknowledgement, which must not keep the payload in memory
	}
	return driver.Parcel{Messages: messages, Ack: ack.New(func() {
		for _, message := range gathered {
			message.Ack()
		}
	})}
}
