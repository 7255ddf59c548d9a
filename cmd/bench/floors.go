package main

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"cloud.google.com/go/pubsub/v2"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/klauspost/compress/gzip"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pipec-dev/pipec/internal/standin"
)

// floorVariable makes this command run a floor, so that it has a process of its own.
const floorVariable = "BENCH_FLOOR"

const floorName = "a bare loop"

// floors do the least that a driver's job takes, on the same library. They return only an error.
var floors = map[string]func(context.Context) error{"kafka": copyRecords, "pubsub": receiveMessages, "s3": downloadObjects}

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
	settings, err := config.LoadDefaultConfig(ctx, config.WithBaseEndpoint(os.Getenv("PEER")))
	if err != nil {
		return err
	}
	queue, objects := sqs.NewFromConfig(settings), s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true })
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
