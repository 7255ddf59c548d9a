// Package s3 is the source that reads the S3 objects that an SQS queue announces.
package s3

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/awsclient"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// downloadsPerReader hides the time that S3 takes to answer.
const downloadsPerReader = 4

// Config is the source's keys.
type Config struct {
	QueueURL, Region, Endpoint, RoleARN string
	RequesterPays                       bool
}

// Source implements driver.Source.
type Source struct {
	config Config
	host   *driver.Host
	// fetching has the status of downloads. It is apart from the source's, so that a successful receive does not clear
	// a download's error.
	fetching *telemetry.Component
	buckets  *awsclient.Buckets
	queue    *queue
	// running ends when the program has drained. Messages are kept invisible and deleted until then, which is after the
	// source has stopped.
	running context.Context
}

// New returns the source.
func New(config Config) *Source { return &Source{config: config} }

var regionInURL = regexp.MustCompile(`^https://sqs\.([a-z0-9-]+)\.amazonaws\.`)

// Open implements driver.Source.
func (s *Source) Open(h *driver.Host) error {
	settings := awsclient.Settings{Region: s.config.Region, Endpoint: s.config.Endpoint, RoleARN: s.config.RoleARN, RequesterPays: s.config.RequesterPays}
	match := regionInURL.FindStringSubmatch(s.config.QueueURL)
	if match != nil && settings.Region == "" {
		settings.Region = match[1]
	}
	loaded, err := settings.Load()
	if err != nil {
		return err
	}
	s.host = h
	s.fetching = h.NewPart()
	s.buckets = settings.Buckets(loaded)
	client := sqs.NewFromConfig(loaded, func(options *sqs.Options) {
		endpoint := settings.QueueEndpoint()
		if endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
	})
	s.queue = newQueue(client, s.config.QueueURL, h)
	var stop context.CancelFunc
	s.running, stop = context.WithCancel(context.Background())
	h.OnExit(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		s.queue.deleteDelivered(ctx)
		stop()
		s.queue.setVisibility(ctx, s.queue.holding(), 0)
		return nil
	})
	return nil
}

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	s.queue.learnVisibility(ctx)
	go s.queue.tend(s.running)
	messages := make(chan types.Message)
	var readers sync.WaitGroup
	for range downloadsPerReader * in.Readers() {
		r := &reader{source: s, intake: in, Reader: in.NewReader(), buffer: make([]byte, driver.ParcelSize/2)}
		readers.Go(func() {
			for message := range messages {
				r.readMessage(ctx, message)
			}
		})
	}
	for ctx.Err() == nil {
		for _, message := range s.queue.receive(ctx) {
			select {
			case messages <- message:
			case <-ctx.Done():
			}
		}
	}
	close(messages)
	readers.Wait()
	return nil
}

type reader struct {
	driver.Reader
	source *Source
	intake driver.Intake
	buffer []byte
}

// readMessage reads the objects of one message. It finishes them even if the program is stopping, since a message that
// is half read would be read again whole.
func (r *reader) readMessage(ctx context.Context, message types.Message) {
	attributes := map[string]string{}
	for name, attribute := range message.MessageAttributes {
		attributes[name] = aws.ToString(attribute.StringValue) + string(attribute.BinaryValue)
	}
	objects, isNotification := parseNotification(aws.ToString(message.Body), attributes)
	// isRead says which objects need no further reading. Those are delivered by the time that the ack is done.
	isRead := r.source.queue.recall(message, len(objects))
	ack := ack.New(func() { r.source.queue.finish(message, isRead) })
	defer ack.Settle()
	if !isNotification {
		origin := r.intake.NewOrigin()
		origin.Place = event.Object("message_id", aws.ToString(message.MessageId))
		r.Submit(driver.Parcel{Ack: ack.Retain(), Messages: []driver.Message{{Payload: aws.ToString(message.Body), Origin: &origin, Fault: "not an S3 notification"}}})
	}
	for i, o := range objects {
		if isRead[i] {
			continue
		}
		err := r.readObject(ctx, o, attributes, ack)
		if err == nil {
			isRead[i] = true
			continue
		}
		if ctx.Err() != nil {
			return
		}
		r.source.fetching.Trouble(err)
		r.source.host.Warn("postponed_objects", 1, "an object cannot be read now, so its message goes back to the queue",
			slog.String("bucket", o.bucket), slog.String("key", o.key), slog.String("error", err.Error()))
	}
}

// readObject reads an object. If that succeeds, the message's ack waits for the object's delivery.
func (r *reader) readObject(ctx context.Context, o object, attributes map[string]string, message *ack.Ack) error {
	o, err := r.source.withCertainKey(o)
	if err != nil {
		return err
	}
	stream := r.Open(r.originOf(o, attributes))
	if stream == nil {
		return nil
	}
	err = r.copyObject(ctx, stream, o)
	if err == nil {
		stream.AfterDelivery(message.Retain().Settle)
	}
	return err
}

func (r *reader) originOf(o object, attributes map[string]string) event.Origin {
	fields := meta.NewWriter(r.intake)
	fields.Text("key", o.key)
	fields.Text("bucket", o.bucket)
	fields.Map("attributes", attributes)
	return event.Origin{Place: event.Object("bucket", o.bucket, "key", o.key), Meta: fields.Done(), Resumes: true}
}

// copyObject downloads an object into a stream. It waits for the network in this goroutine, so that the workers that
// decode never do.
func (r *reader) copyObject(ctx context.Context, stream driver.Stream, o object) error {
	body := &download{source: r.source, object: o, reading: ctx}
	defer body.close()
	text := unpack.NewReader(body)
	defer text.Close()
	for {
		n, err := unpack.Fill(text, r.buffer)
		if errors.Is(err, io.EOF) {
			return stream.ReadAll(context.Background(), bytes.NewReader(r.buffer[:n]))
		}
		_ = stream.ReadSome(context.Background(), bytes.NewReader(r.buffer[:n])) // neither can fail
		if isGone(err) {
			r.source.host.Lost("objects", 1, err.Error(), slog.String("bucket", o.bucket), slog.String("key", o.key))
		}
		if isGone(err) || errors.As(err, new(*unpack.DamageError)) {
			stream.Abort(err.Error())
			return nil
		} else if err != nil {
			stream.Pause() // the object comes again from its start
			return err
		}
	}
}
