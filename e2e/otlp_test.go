package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const exportLogs = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"

// nested gives content inside fields of these numbers, from the outermost on.
func nested(content string, numbers ...protowire.Number) string {
	if len(numbers) == 0 {
		return content
	}
	tag := protowire.AppendTag(nil, numbers[0], protowire.BytesType)
	return string(protowire.AppendString(tag, nested(content, numbers[1:]...)))
}

// otlpRequest gives an ExportLogsServiceRequest with a record for each body.
func otlpRequest(service string, bodies ...string) string {
	var records strings.Builder
	for _, body := range bodies {
		records.WriteString(nested(body, 2, 5, 1))
	}
	resource := nested(nested("service.name", 1)+nested(service, 2, 1), 1, 1)
	return nested(resource+nested(records.String(), 2), 1)
}

func callOTLP(address, token, method, request string, options ...grpc.CallOption) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	message := new(emptypb.Empty)
	message.ProtoReflect().SetUnknown([]byte(request))
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
	return conn.Invoke(ctx, method, message, new(emptypb.Empty), options...)
}

func otlpUpstream(t *testing.T) upstream {
	peer := pushing("otlp", func(address string, events []string) bool {
		return callOTLP(address, "", exportLogs, otlpRequest("a", events...)) == nil
	})(t)
	peer.source += ` & {source_type: "x"}` + "\n" + `parsers: x: steps: [{replace: "parse_json(string(body))"}]`
	return peer
}

func TestOTLP(t *testing.T) {
	t.Parallel()
	p := Build(t, `limits: {request_size: 1Mi, memory: 32Mi}
sources: in: {driver: "otlp", listen: "127.0.0.1:0", tokens: [{secret: "A"}, {secret: "B", source_type: "bound"}]
	routing: {default: "other", rules: [{match_field: "resource.service.name", match_value: "shop", source_type: "shop"},
		{match_value: "audit", source_type: "audit"}]}}
pipelines: a: [{from: "in"}, {where: "body != 'filler'"}, {select: {body: "body", type: "source_type", peer: "$meta.peer"}}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Env = []string{"A=a", "B=b"}
	run := p.Start()
	address := run.Address()
	post := func(path, token, contentType, body string) (int, string) {
		return request("http://"+address+path, body, "Authorization", "Bearer "+token, "Content-Type", contentType)
	}
	const proto, json = "application/x-protobuf", "application/json"
	fillers := func(count int) []string { return strings.Fields(strings.Repeat("filler ", count)) }

	for _, each := range []struct {
		name, token, method, request string
		want                         codes.Code
	}{
		{"logs", "a", exportLogs, otlpRequest("shop", "grpc"), codes.OK},
		{"no logs", "a", exportLogs, "", codes.OK},
		{"events larger than the memory", "a", exportLogs, otlpRequest(strings.Repeat("r", 10_000), fillers(5000)...), codes.OK},
		{"events without end", "a", exportLogs, otlpRequest(strings.Repeat("r", 100_000), fillers(5000)...), codes.ResourceExhausted},
		{"a wrong token", "c", exportLogs, otlpRequest("shop", "no"), codes.Unauthenticated},
		{"traces", "a", "/opentelemetry.proto.collector.trace.v1.TraceService/Export", "", codes.Unimplemented},
		{"a broken end", "a", exportLogs, otlpRequest("shop", "no") + "\x0a\x05x", codes.InvalidArgument},
		{"too much", "a", exportLogs, otlpRequest("shop", strings.Repeat("x", 2<<20)), codes.ResourceExhausted},
	} {
		got := status.Convert(callOTLP(address, each.token, each.method, each.request, grpc.UseCompressor(gzip.Name)))
		if got.Code() != each.want || len(got.Details()) > 0 {
			t.Errorf("%s: got %v, want %v and no hint to retry", each.name, got, each.want)
		}
	}

	const oneBad = `{"resourceLogs":[{"scopeLogs":[{"scope":{"name":"audit"},"logRecords":[{"traceId":"xyz"},{"body":{"stringValue":"json"}}]}]}]}`
	for _, each := range []struct {
		path, token, contentType, body string
		status                         int
		reply                          string
	}{
		{"/v1/logs", "b", proto, gzipped(otlpRequest("shop", "proto")), http.StatusOK, ""},
		{"/v1/logs", "a", json + "; charset=utf-8", oneBad, http.StatusOK, `"rejectedLogRecords":"1"`},
		{"/v1/logs", "a", json, `{"message":"no"}`, http.StatusBadRequest, `"code":3`},
		{"/v1/logs", "", json, oneBad, http.StatusUnauthorized, "Bearer"},
		{"/v1/logs", "a", "text/plain", "no", http.StatusUnsupportedMediaType, proto},
		{"/v1/metrics", "a", proto, "no", http.StatusNotFound, "only logs"},
	} {
		code, reply := post(each.path, each.token, each.contentType, each.body)
		if code != each.status || !strings.Contains(reply, each.reply) {
			t.Errorf("%s with %q: got %d %q, want %d", each.path, each.body, code, reply, each.status)
		}
	}

	var want []string
	for _, event := range [][2]string{{"grpc", "shop"}, {"proto", "bound"}, {"json", "audit"}} {
		want = append(want, fmt.Sprintf(`{"body":%q,"type":%q,"peer":"127.0.0.1"}`, event[0], event[1]))
	}
	Equal(t, p.Lines("out"), want)
	letters := p.Lines(DeadLetters)
	if len(letters) != 1 || !strings.Contains(letters[0], "not hexadecimal") {
		t.Fatalf("the dead letters are %q", letters)
	}

	t.Log("a malformed record stays in the letters until it is corrected, and then replays")
	_, _ = post("/v1/logs", "a", proto, nested(nested("too short", 9), 1, 2, 2))
	_, _ = post("/v1/logs", "b", json, oneBad)
	run.Signal(os.Interrupt).Exit()
	letters = p.Lines(DeadLetters)
	p.Run(nil, "--replay")
	Equal(t, p.Lines(DeadLetters), letters)
	corrected := strings.ReplaceAll(Text(letters), `\"traceId\":\"xyz\"`, `\"body\":{\"stringValue\":\"mended\"}`)
	Must(t, os.WriteFile(p.Path(DeadLetters), []byte(corrected), 0o600))
	p.Run(nil, "--replay")
	Equal(t, p.Lines(DeadLetters), letters[1:2])
	Equal(t, p.Lines("out")[len(want)+1:], []string{
		`{"body":"mended","type":"audit","peer":"127.0.0.1"}`, `{"body":"mended","type":"bound","peer":"127.0.0.1"}`,
	})
}
