package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"

	"cloud.google.com/go/pubsub/v2"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/klauspost/compress/gzip"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/internal/standin"
)

func serveBodies(context.Context) error {
	out, err := appendTo("out.ndjson")
	if err != nil {
		return err
	}
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	return http.ListenAndServe(os.Getenv("LISTEN"), http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		// A failure shows in the count.
		_, _ = body.ReadFrom(r.Body)
		_, _ = body.WriteTo(out)
		_ = out.Sync()
	}))
}

// serveConnections copies one connection after another to the output.
func serveConnections(context.Context) error {
	out, outErr := appendTo("out.ndjson")
	listener, listenErr := net.Listen("tcp", os.Getenv("LISTEN"))
	err := errors.Join(outErr, listenErr)
	block := make([]byte, blockSize)
	for err == nil {
		var conn net.Conn
		conn, err = listener.Accept()
		if err != nil {
			break
		}
		// The wrappers keep the kernel from copying by itself, which no reader of events could use.
		_, err = io.CopyBuffer(struct{ io.Writer }{out}, struct{ io.Reader }{conn}, block)
		err = errors.Join(err, conn.Close(), out.Sync())
	}
	return err
}

// postLines sends the input in large requests, each line in a destination's wrapping.
func postLines(wrap lineEncoder) floor {
	return func(ctx context.Context) error {
		return inBlocks(wrap, func(body []byte) error {
			request, _ := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv("PEER"), bytes.NewReader(body))
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return err
			}
			_, err = io.Copy(io.Discard, response.Body)
			return errors.Join(err, response.Body.Close())
		})
	}
}

func wrapForHEC(dst, line []byte) []byte {
	return append(append(append(dst, `{"event":`...), line...), '}')
}

func wrapForSecOps(dst, line []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, `{"data":"`...), line), `"}`...)
}

func publishLines(ctx context.Context) error {
	client, err := pubsub.NewClient(ctx, standin.Project)
	if err != nil {
		return err
	}
	publisher := client.Publisher("logs")
	defer publisher.Stop()
	return eachLine(func(line []byte) error {
		publisher.Publish(ctx, &pubsub.Message{Data: bytes.Clone(line)})
		return nil
	})
}

func bucketClient(ctx context.Context) (aws.Config, *s3.Client, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithBaseEndpoint(os.Getenv("PEER")))
	return settings, s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true }), err
}

func uploadObject(ctx context.Context) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, objects, err := bucketClient(ctx)
	err = errors.Join(err, copyInputs(writer, asItIs), writer.Close())
	if err == nil {
		_, err = objects.PutObject(ctx, &s3.PutObjectInput{Bucket: new(standin.Bucket), Key: new("all"), Body: bytes.NewReader(packed.Bytes())})
	}
	return err
}

func copyRecords(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(os.Getenv("PEER")), kgo.ConsumerGroup("g"), kgo.ConsumeTopics("in"))
	for err == nil {
		fetches := client.PollFetches(ctx)
		fetches.EachRecord(func(r *kgo.Record) { client.Produce(ctx, &kgo.Record{Topic: "out", Value: r.Value}, nil) })
		err = fetches.Err()
	}
	return err
}

func receiveMessages(ctx context.Context) error {
	client, err := pubsub.NewClient(ctx, standin.Project)
	if err != nil {
		return err
	}
	return client.Subscriber("logs").Receive(ctx, func(_ context.Context, m *pubsub.Message) { m.Ack() })
}

func downloadObjects(ctx context.Context) error {
	settings, objects, err := bucketClient(ctx)
	if err != nil {
		return err
	}
	queue := sqs.NewFromConfig(settings)
	for url := new("http://127.0.0.1/0/q"); ; {
		received, err := queue.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: url, MaxNumberOfMessages: 10, WaitTimeSeconds: 20})
		if err != nil {
			return err
		}
		for _, message := range received.Messages {
			if err := download(ctx, objects, *message.Body); err != nil {
				return err
			}
			entries := []types.DeleteMessageBatchRequestEntry{{Id: new("0"), ReceiptHandle: message.ReceiptHandle}}
			if _, err := queue.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: url, Entries: entries}); err != nil {
				return err
			}
		}
	}
}

func download(ctx context.Context, objects *s3.Client, notification string) error {
	var parsed struct {
		Records [1]struct {
			S3 struct{ Object struct{ Key string } }
		}
	}
	if err := json.Unmarshal([]byte(notification), &parsed); err != nil {
		return err
	}
	object, err := objects.GetObject(ctx, &s3.GetObjectInput{Bucket: new(standin.Bucket), Key: &parsed.Records[0].S3.Object.Key})
	if err != nil {
		return err
	}
	defer object.Body.Close()
	text, err := gzip.NewReader(object.Body)
	if err == nil {
		_, err = io.Copy(io.Discard, text)
	}
	return err
}
