package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/driver"
	runtimeevent "github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/sink/otlp"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// requestOfSink gives what the otlp sink posts for some lines.
func requestOfSink(t *testing.T, lines []string) []byte {
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // an error shows in the comparison
		bodies <- body
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	defer server.Close()
	out := &driver.Output{Host: &driver.Host{Component: telemetry.NewComponent("sinks.out", slog.New(slog.DiscardHandler))}}
	out.Workspace = new(runtimeevent.Workspace)
	out.Accept = func(*runtimeevent.Event) {}
	out.Answered = func() {}
	sink := otlp.New(otlp.Config{URL: server.URL})
	err := sink.Open(out.Host)
	if err != nil {
		t.Fatal(err)
	}
	var events []runtimeevent.Event
	for _, line := range lines {
		events = append(events, runtimeevent.Event{JSON: line})
	}
	err = sink.Connect(out)(t.Context(), events)
	if err != nil {
		t.Fatal(err)
	}
	return <-bodies
}

// contents gives the inner messages that have a number.
func contents(message []byte, wanted protowire.Number) (found [][]byte) {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if number == wanted {
			content, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			found = append(found, content)
		}
		message = message[size:]
	}
	return found
}

func recordsOf(request []byte) [][]byte {
	resourceLogs := contents(request, requestResourceLogs)[0]
	return contents(contents(resourceLogs, resourceScopeLogs)[0], scopeRecords)
}

func TestTheOTLPFloorSendsTheSinksRecords(t *testing.T) {
	lines := []string{`{}`, `{"a\n":[null,-1,0,1.5,2e3,{},[]],"n":999999999999999999,"m":9223372036854775807,"é":"\u00e9\\"}`}
	for size := range 140 {
		text := strings.Repeat("x", size)
		lines = append(lines, `{"`+text+`":"`+text+`\"","last":"`+text+`"}`)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		lines = append(lines, newEvent(random, i).line(shape{isNonASCII: i%2 == 0}))
	}
	sent := recordsOf(requestOfSink(t, lines))
	if len(sent) != len(lines) {
		t.Fatalf("the sink sent %d records of %d", len(sent), len(lines))
	}
	var previous uint64
	for i, want := range sent {
		observed := binary.LittleEndian.Uint64(want[1:])
		if observed <= previous {
			t.Errorf("record %d was observed at %d, after one at %d", i, observed, previous)
		}
		previous = observed
		got := recordsOf(appendExportRequest(nil, appendLogRecord(nil, lines[i], observed)))[0]
		if !bytes.Equal(got, want) {
			t.Errorf("%s: the floor has %q, and the sink %q", lines[i], got, want)
		}
	}
}
