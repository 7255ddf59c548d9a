package e2e_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// unnested is the opposite of nested. It gives every content that lies inside fields of these numbers.
func unnested(message string, numbers ...protowire.Number) (contents []string) {
	if len(numbers) == 0 {
		return []string{message}
	}
	for rest := []byte(message); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return nil
		}
		if number == numbers[0] {
			inner, _ := protowire.ConsumeString(rest[protowire.SizeTag(number):])
			contents = append(contents, unnested(inner, numbers[1:]...)...)
		}
		rest = rest[size:]
	}
	return contents
}

// otlpBodies gives the strings that are the bodies of a request's records.
func otlpBodies(request string) []string { return unnested(request, 1, 2, 2, 5, 1) }

// inbox keeps the events that a stand-in has taken.
type inbox struct {
	mu     sync.Mutex
	events []string
}

func (i *inbox) add(events ...string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.events = append(i.events, events...)
}

func (i *inbox) received() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.events)
}

func grpcDownstream(t *testing.T) downstream {
	var taken inbox
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		request := new(emptypb.Empty)
		err := stream.RecvMsg(request)
		if err != nil {
			return err
		}
		taken.add(otlpBodies(string(request.ProtoReflect().GetUnknown()))...)
		return stream.SendMsg(new(emptypb.Empty))
	}))
	listener := listen(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	const sink = `{driver: "otlp", protocol: "grpc", url: {env: "PEER"}, body: "string(this)", resource: kind: "kind"}`
	return downstream{sink, []string{"PEER=http://" + listener.Address()}, listener, taken.received, nil}
}

func TestAnEventOfTheOTLPSourceGoesThroughTheSinkUnchanged(t *testing.T) {
	t.Parallel()
	far := Build(t, `sources: in: {driver: "otlp", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}], tls: {cert: "cert.pem", key: "key.pem"}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	far.Certificate()
	far.Env = []string{"TOKEN=right"}
	address := far.Start().Address()
	p := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {fork: [{to: "grpc"}]}, {to: "http"}]
sinks: [string]: {driver: "otlp", url: {env: "PEER"}, tls: ca: {env: "CA"}, headers: authorization: {secret: "LOGIN"}}
sinks: {grpc: protocol: "grpc", http: {}}`)
	p.Env = []string{"PEER=https://" + address, "CA=" + far.Path("cert.pem"), "LOGIN=Bearer right"}
	events := []string{
		`{"time":"2026-01-01T00:00:00.000000001Z","severity_text":"Warning","severity_number":13,"event_name":"checkout",` +
			`"trace_id":"ab000000000000000000000000000001","span_id":"cd00000000000002","body":{"long":"` + strings.Repeat(`é\n\"`, 9000) + `"},` +
			`"attributes":{"int":-9223372036854775808,"zero":0,"double":0.5,"null":null,"list":["",{"in":true},[],{}],"":false},` +
			`"resource":{"service.name":"shop"},"scope":{"name":"cart","version":"1","attributes":{"beta":false}},"source_type":"unknown"}`,
		`{"attributes":{},"resource":{},"scope":{},"source_type":"unknown"}`,
		`{"body":"","attributes":{},"resource":{},"scope":{},"source_type":"unknown"}`,
	}
	p.Run(strings.NewReader(Text(events))).Expect(0)
	EqualUnordered(t, far.Lines("out"), slices.Concat(events, events))
}
