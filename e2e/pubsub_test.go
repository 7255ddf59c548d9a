package e2e_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// closingStreams ends each stream after one message, as the service does from time to time.
type closingStreams struct {
	pubsubpb.SubscriberServer
	opened atomic.Int64
}

func (c *closingStreams) StreamingPull(stream pubsubpb.Subscriber_StreamingPullServer) error {
	n := c.opened.Add(1)
	message := &pubsubpb.ReceivedMessage{AckId: fmt.Sprint(n), Message: &pubsubpb.PubsubMessage{Data: []byte("{}"), PublishTime: timestamppb.Now()}}
	_, err := stream.Recv()
	if err != nil {
		return err
	}
	err = stream.Send(&pubsubpb.StreamingPullResponse{ReceivedMessages: []*pubsubpb.ReceivedMessage{message}})
	if err != nil || n%2 == 0 {
		return err
	}
	return status.Error(codes.Unavailable, "The StreamingPull stream closed for an expected reason and should be recreated")
}

func TestPubSubReopensAStreamAndARoutineClosureIsNoError(t *testing.T) {
	t.Parallel()
	listener, server := listen(t), grpc.NewServer()
	pubsubpb.RegisterSubscriberServer(server, &closingStreams{SubscriberServer: &startPubSub(t).Fake.GServer})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	p := Build(t, `sources: in: {driver: "gcp_pubsub", project: "example", subscription: "logs", source_type: "x"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Env = []string{"PUBSUB_EMULATOR_HOST=" + listener.Address()}
	run, base := p.StartWithAdmin()
	p.AwaitLines("out", 6)
	if source := componentAt(base, "sources.in"); source.Retries > 0 || strings.Contains(run.Log(), "level=ERROR") {
		t.Errorf("routine closures count as trouble: %+v", source)
	}
}
