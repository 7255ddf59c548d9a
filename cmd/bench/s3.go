package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/klauspost/compress/gzip"

	"github.com/pipec-dev/pipec/internal/standin"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// The queue that announces objects. Only the last segment of its URL matters, since requests go to the endpoint.
const (
	queueName = "q"
	queueURL  = "http://127.0.0.1/0/" + queueName
)

// startAWS starts S3 and SQS for the time of the run.
func (s *scene) startAWS() (*standin.AWS, error) {
	listener, err := standin.Listen("0")
	if err != nil {
		return nil, err
	}
	server, err := standin.StartAWS(listener, time.Minute)
	context.AfterFunc(s.ctx, server.Stop)
	s.Env = append(s.Env, "PEER=http://"+server.Address(),
		"AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true")
	return server, err
}

// bucketSource stores the input as objects, and announces each in the queue. The events themselves are not counted:
// all are taken as delivered once every notification has been deleted.
func bucketSource(s *scene) error {
	const objects = 50
	server, err := s.startAWS()
	if err != nil {
		return err
	}
	for i, content := range s.data.parts(objects) {
		key := fmt.Sprint(i)
		err = server.Put(key, string(gzipped(content)))
		if err != nil {
			return err
		}
		server.Send(queueName, standin.Notification(key), nil)
	}
	s.isEndless = true
	s.delivered = func() int { return s.want - server.Undeleted(queueName) }
	return nil
}

// bucketSink counts the lines of the objects that a sink uploads.
func bucketSink(s *scene) error {
	server, err := s.startAWS()
	if err != nil {
		return err
	}
	s.delivered = func() (lines int) {
		contents, _ := server.Contents() // an error shows in the count
		for _, content := range contents {
			lines += count(unpack.NewReader(strings.NewReader(content)), "\n")
		}
		return lines
	}
	return nil
}

func bucketClient(ctx context.Context) (aws.Config, *s3.Client, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithBaseEndpoint(os.Getenv("PEER")))
	return settings, s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true }), err
}

// uploadObject is the floor of the aws_s3 sink. It puts the whole input into one object, in gzip.
func uploadObject(ctx context.Context) error {
	_, objects, err := bucketClient(ctx)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	err = compressInputs(gzip.NewWriter(&packed))
	if err != nil {
		return err
	}
	_, err = objects.PutObject(ctx, &s3.PutObjectInput{Bucket: new(standin.Bucket), Key: new("all"), Body: bytes.NewReader(packed.Bytes())})
	return err
}

// downloadObjects is the floor of the aws_s3 source. It unpacks each announced object, and deletes the notification.
func downloadObjects(ctx context.Context) error {
	settings, objects, err := bucketClient(ctx)
	if err != nil {
		return err
	}
	queue := sqs.NewFromConfig(settings)
	url := new(queueURL)
	for {
		received, err := queue.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: url, MaxNumberOfMessages: 10, WaitTimeSeconds: 20})
		if err != nil {
			return err
		}
		for _, message := range received.Messages {
			err = download(ctx, objects, *message.Body)
			if err != nil {
				return err
			}
			entries := []types.DeleteMessageBatchRequestEntry{{Id: new("0"), ReceiptHandle: message.ReceiptHandle}}
			_, err = queue.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: url, Entries: entries})
			if err != nil {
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
	err := json.Unmarshal([]byte(notification), &parsed)
	if err != nil {
		return err
	}
	object, err := objects.GetObject(ctx, &s3.GetObjectInput{Bucket: new(standin.Bucket), Key: &parsed.Records[0].S3.Object.Key})
	if err != nil {
		return err
	}
	defer object.Body.Close()
	text, err := gzip.NewReader(object.Body)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, text)
	return err
}
