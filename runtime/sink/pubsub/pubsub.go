// Package pubsub is the sink that publishes one Google Cloud Pub/Sub message for each event.
package pubsub

import (
	"context"
	"strings"
	"time"

	"cloud.google.com/go/pubsub/v2"
	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/googleclient"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/template"
)

// Config is the sink's keys.
type Config struct {
	Project     string
	Credentials secret.Secret
	Topic       string
	Attributes  []setting.Entry[*template.Expr]
	Body        *template.Expr
}

// Sink implements driver.Remote.
type Sink struct {
	driver.Confirmed
	config Config
	client *pubsub.Client
	topic  string
}

// New returns the sink.
func New(config Config) *Sink { return &Sink{config: config} }

// Open implements driver.Sink.
func (s *Sink) Open(c *driver.Host) (err error) {
	s.client, err = googleclient.PubSub(c, s.config.Project, s.config.Credentials)
	if err == nil {
		s.topic = s.client.Publisher(s.config.Topic).String()
	}
	return err
}

// GatherSize implements driver.Remote.
func (*Sink) GatherSize() int { return 2 << 20 }

type item struct {
	event   *event.Event
	message *pubsubpb.PubsubMessage
}

// Connect implements driver.Sink.
func (s *Sink) Connect(w *driver.Output) driver.Writer {
	return func(ctx context.Context, events []event.Event) error {
		items := make([]item, 0, len(events))
		for i := range events {
			message := s.encode(w, &events[i])
			if message != nil {
				items = append(items, item{&events[i], message})
			}
		}
		for len(items) > 0 {
			count := fitting(items)
			err := s.publish(ctx, items[:count])
			if err != nil {
				return err
			}
			w.Answered()
			for _, published := range items[:count] {
				w.Accept(published.event)
			}
			items = items[count:]
		}
		return nil
	}
}

// encode gives nil if the event has become a dead letter.
func (s *Sink) encode(w *driver.Output, e *event.Event) *pubsubpb.PubsubMessage {
	defer w.Release(w.Mark())
	body, ok := w.Body(s.config.Body, e)
	if !ok {
		return nil
	}
	message := &pubsubpb.PubsubMessage{Data: []byte(w.Format(body))}
	for _, attribute := range s.config.Attributes {
		v, ok := w.Evaluate(attribute.Value, e)
		if !ok {
			return nil
		}
		if v.IsNull() {
			continue
		}
		if message.Attributes == nil {
			message.Attributes = map[string]string{}
		}
		text := strings.ToValidUTF8(w.Format(v), "\uFFFD")
		message.Attributes[attribute.Name] = strings.Clone(text)
	}
	if proto.Size(message) > maxRequestSize {
		w.Reject(e, "larger than the 10 MB that Pub/Sub takes")
		return nil
	}
	return message
}

const (
	// maxRequestSize is the service's limit, less some room for the topic's name.
	maxRequestSize = pubsub.MaxPublishRequestBytes - 1<<10
	// usualRequestSize bounds a request with several messages. Emulators take only 4 MiB.
	usualRequestSize = 3 << 20
	publishTimeout   = 30 * time.Second
)

// fitting gives how many items to put into one request.
func fitting(items []item) (count int) {
	for size := 0; count < min(len(items), pubsub.MaxPublishRequestCount); count++ {
		size += proto.Size(items[count].message)
		if size > usualRequestSize && count > 0 {
			break
		}
	}
	return count
}

func (s *Sink) publish(ctx context.Context, items []item) error {
	request := &pubsubpb.PublishRequest{Topic: s.topic}
	for _, each := range items {
		request.Messages = append(request.Messages, each.message)
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	_, err := s.client.TopicAdminClient.Publish(ctx, request)
	// A bad topic name has this code too, and is no fault of an event.
	if status.Code(err) == codes.InvalidArgument && !strings.Contains(err.Error(), "resource name") {
		return driver.Refusal("Pub/Sub refuses it as invalid: too large, empty, with a bad attribute, or against the topic's schema")
	}
	return googleclient.Explain(err)
}
