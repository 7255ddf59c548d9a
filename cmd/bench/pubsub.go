package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"cloud.google.com/go/pubsub/v2"
	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/pipec-dev/pipec/internal/standin"
)

// backlog is a Pub/Sub subscription that sends as fast as it is read. standin.PubSub is too slow for a benchmark.
type backlog struct {
	pubsubpb.UnimplementedSubscriberServer
	responses    chan *pubsubpb.StreamingPullResponse
	acknowledged atomic.Int64
}

func (b *backlog) StreamingPull(stream pubsubpb.Subscriber_StreamingPullServer) error {
	for response := range b.responses {
		err := stream.Send(response)
		if err != nil {
			return err
		}
	}
	<-stream.Context().Done()
	return nil
}

func (b *backlog) Acknowledge(_ context.Context, request *pubsubpb.AcknowledgeRequest) (*emptypb.Empty, error) {
	b.acknowledged.Add(int64(len(request.AckIds)))
	return new(emptypb.Empty), nil
}

func (*backlog) ModifyAckDeadline(context.Context, *pubsubpb.ModifyAckDeadlineRequest) (*emptypb.Empty, error) {
	return new(emptypb.Empty), nil
}

// subscription offers the input as Pub/Sub messages, and counts the acknowledged ones as delivered.
func subscription(s *scene) error {
	const perResponse = 500
	b, n := &backlog{responses: make(chan *pubsubpb.StreamingPullResponse, s.data.total()/perResponse+1)}, 0
	for lines := range slices.Chunk(s.data.lines, perResponse) {
		response := new(pubsubpb.StreamingPullResponse)
		for _, line := range lines {
			n++
			message := &pubsubpb.PubsubMessage{Data: []byte(line), MessageId: fmt.Sprint(n), PublishTime: timestamppb.Now()}
			response.ReceivedMessages = append(response.ReceivedMessages, &pubsubpb.ReceivedMessage{AckId: message.MessageId, Message: message})
		}
		b.responses <- response
	}
	close(b.responses)
	s.delivered = func() int { return int(b.acknowledged.Load()) }
	s.isEndless = true
	return s.servePubSub(func(server *grpc.Server) { pubsubpb.RegisterSubscriberServer(server, b) })
}

// countingTopic takes messages and keeps none.
type countingTopic struct {
	pubsubpb.UnimplementedPublisherServer
	published atomic.Int64
}

func (t *countingTopic) Publish(_ context.Context, request *pubsubpb.PublishRequest) (*pubsubpb.PublishResponse, error) {
	t.published.Add(int64(len(request.Messages)))
	return &pubsubpb.PublishResponse{MessageIds: slices.Repeat([]string{"0"}, len(request.Messages))}, nil
}

// topic counts the messages that a sink publishes.
func topic(s *scene) error {
	t := new(countingTopic)
	s.delivered = func() int { return int(t.published.Load()) }
	return s.servePubSub(func(server *grpc.Server) { pubsubpb.RegisterPublisherServer(server, t) })
}

func (s *scene) servePubSub(register func(*grpc.Server)) error {
	listener, err := standin.Listen("0")
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	register(server)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	context.AfterFunc(s.ctx, server.Stop)
	s.Env = append(s.Env, "PUBSUB_EMULATOR_HOST="+listener.Address())
	return nil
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

func receiveMessages(ctx context.Context) error {
	client, err := pubsub.NewClient(ctx, standin.Project)
	if err != nil {
		return err
	}
	return client.Subscriber("logs").Receive(ctx, func(_ context.Context, m *pubsub.Message) { m.Ack() })
}
