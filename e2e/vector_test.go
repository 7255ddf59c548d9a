package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/bufbuild/protocompile"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/emptypb"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

var pushEventsRequest = sync.OnceValue(func() protoreflect.MessageDescriptor {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: []string{"../runtime/source/vector"}})}
	files, err := compiler.Compile(context.Background(), "vector.proto")
	if err != nil {
		panic(err)
	}
	return files[0].Messages().ByName("PushEventsRequest")
})

func vectorText(text string) string {
	encoded, _ := json.Marshal([]byte(text))
	return `{"text":` + string(encoded) + "}"
}

// vectorRequest gives, in protobuf's JSON, the request for some of the usual events.
func vectorRequest(events []string) string {
	var logs []string
	for _, event := range events {
		var e struct {
			N         int
			Kind, Pad string
		}
		_ = json.Unmarshal([]byte(event), &e)
		logs = append(logs, fmt.Sprintf(`{"log":{"fields":{"n":{"integer":%d},"kind":%s,"pad":%s}}}`, e.N, vectorText(e.Kind), vectorText(e.Pad)))
	}
	return `{"events":[` + strings.Join(logs, ",") + "]}"
}

func pushToVector(address, request string, options ...grpc.CallOption) error {
	message := dynamicpb.NewMessage(pushEventsRequest())
	err := protojson.Unmarshal([]byte(request), message)
	if err != nil {
		panic(err)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Invoke(context.Background(), "/vector.Vector/PushEvents", message, new(emptypb.Empty), options...)
}

func TestVectorValuesLabelsAndHealth(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "vector", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {select: ["v", "message", "source_type"]}, {to: "out"}]
sinks: out: driver: "stdout"`)
	run := p.Start()
	address := run.Address()
	Must(t, pushToVector(address, `{"events":[
		{"log":{"metadata":{"secrets":"bWFya2Vy"},"fields":{"source_type":`+vectorText("file")+`,"v":{"array":{"items":[
			{"integer":-1},{"float":0.5},{"float":"NaN"},{"boolean":false},{"null":"NULL"},{"timestamp":"2026-01-02T03:04:05.5Z"},{"map":{}},`+vectorText("\xff")+`]}}}}},
		{"log":{"fields":{".":{}},"value":`+vectorText("root")+`}},
		{"metric":{}}]}`, grpc.UseCompressor(gzip.Name)))

	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	Must(t, err)
	defer conn.Close()
	Must(t, conn.Invoke(t.Context(), "/vector.Vector/HealthCheck", new(emptypb.Empty), new(emptypb.Empty)))
	health, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("health: %v, %v", health, err)
	}
	run.Stop()
	Equal(t, run.Lines(), []string{
		`{"v":[-1,0.5,null,false,null,"2026-01-02T03:04:05.5Z",{},"` + "\ufffd" + `"],"source_type":"file"}`, `{"message":"root","source_type":"unknown"}`,
	})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{"a metric or a trace"})
}
