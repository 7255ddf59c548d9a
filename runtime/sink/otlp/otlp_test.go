package otlp

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/grpcwire"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func newOutput() *driver.Output {
	out := &driver.Output{Host: &driver.Host{Component: telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))}}
	out.Workspace = new(event.Workspace)
	out.Accept = func(*event.Event) {}
	out.Answered = func() {}
	return out
}

// sendThree gives what becomes of three events at a receiver with one answer.
func sendThree(t *testing.T, protocol string, answer func(http.ResponseWriter)) (outcome string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(w) }))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	defer server.Close()
	sink, out := New(Config{URL: server.URL, Protocol: protocol}), newOutput()
	err := sink.Open(out.Host)
	if err != nil {
		t.Fatal(err)
	}
	err = sink.Connect(out)(t.Context(), []event.Event{{JSON: "{}"}, {JSON: "{}"}, {JSON: "{}"}})
	pause, asksForPause := errors.AsType[*backoff.RetryAfterError](err)
	_, isRefusal := errors.AsType[driver.Refusal](err)
	switch {
	case asksForPause:
		return "retried after " + pause.Duration.String()
	case isRefusal:
		return "refused"
	case err != nil:
		return "retried"
	}
	return "taken" + strings.Repeat(", one lost", int(out.Host.Status().Lost["records"]))
}

func TestReplies(t *testing.T) {
	const rejectsTwo, rejectsAll = "\x0a\x02\x08\x02", "\x0a\x02\x08\x03"
	success := func(contentType, body string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", contentType)
			_, _ = w.Write([]byte(body))
		}
	}
	ending := func(status grpcwire.Status, response string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { grpcwire.Reply(w, status, []byte(response)) }
	}
	for i, c := range []struct {
		protocol string
		answer   func(http.ResponseWriter)
		want     string
	}{
		{"http", success("application/x-protobuf", rejectsTwo), "taken, one lost, one lost"},
		{"http", success("application/x-protobuf", rejectsAll), "refused"},
		{"http", success("application/json", `{"partialSuccess":{"rejectedLogRecords":"1"}}`), "taken, one lost"},
		{"http", success("text/html", "<p>Log in"), "retried"},
		{"grpc", success("text/plain", "OK"), "retried"},
		{"grpc", ending(grpcwire.Status{}, ""), "taken"},
		{"grpc", ending(grpcwire.Status{}, rejectsTwo), "taken, one lost, one lost"},
		{"grpc", ending(grpcwire.Status{Code: grpcwire.InvalidArgument}, ""), "refused"},
		{"grpc", ending(grpcwire.Status{Code: grpcwire.Unauthenticated}, ""), "retried"},
		{"grpc", ending(grpcwire.Status{Code: grpcwire.Unavailable, RetryAfter: 7 * time.Second}, ""), "retried after 7s"},
		{"grpc", ending(grpcwire.Status{Code: grpcwire.ResourceExhausted, Message: "over quota"}, ""), "retried"},
		{"grpc", ending(grpcwire.Status{Code: grpcwire.ResourceExhausted, Message: "message larger than max"}, ""), "refused"},
	} {
		got := sendThree(t, c.protocol, c.answer)
		if got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestAFieldThatFitsNoPartIsAnAttribute(t *testing.T) {
	const shared = `"resource":{},"scope":{}}`
	for fields, same := range map[string]string{
		`{"attributes":{},"time":5,"span_id":"zz","severity_number":"x",`: `{"attributes":{"time":5,"span_id":"zz","severity_number":"x"},`,
		`{"attributes":{"a":1},"a":2,"_a":3,`:                             `{"attributes":{"a":1,"_a":2,"__a":3},`,
		`{"attributes":{},"body":"b","message":"m",`:                      `{"attributes":{"message":"m"},"body":"b",`,
		`{"attributes":{},"message":18446744073709551615,`:                `{"attributes":{},"body":"18446744073709551615",`,
	} {
		records := encoder{out: newOutput(), config: new(Config)}
		got, _ := records.encode(nil, &event.Event{JSON: fields + shared})
		want, _ := records.encode(nil, &event.Event{JSON: same + shared})
		if string(got) != string(want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
