// Command otlpreceiver runs the OpenTelemetry Collector's OTLP receiver with a protocol, http or grpc, on an address.
// It prints each record as JSON before it answers, and refuses a request in which a record has the attribute "refuse".
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func main() {
	protocol, address := os.Args[1], os.Args[2]
	factory, ctx := otlpreceiver.NewFactory(), context.Background()
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(map[string]any{"protocols::" + protocol + "::endpoint": address}).Unmarshal(config))
	printer, err := consumer.NewLogs(printLogs)
	check(err)
	receiver, err := factory.CreateLogs(ctx, receivertest.NewNopSettings(factory.Type()), config, printer)
	check(err)
	check(receiver.Start(ctx, componenttest.NewNopHost()))
	select {}
}

// line has the names of the otlp source's events.
type line struct {
	Time           string         `json:"time,omitempty"`
	SeverityText   string         `json:"severity_text,omitempty"`
	SeverityNumber int32          `json:"severity_number,omitempty"`
	EventName      string         `json:"event_name,omitempty"`
	TraceID        string         `json:"trace_id,omitempty"`
	SpanID         string         `json:"span_id,omitempty"`
	Body           any            `json:"body,omitempty"`
	Attributes     map[string]any `json:"attributes"`
	Resource       map[string]any `json:"resource"`
	Scope          string         `json:"scope,omitempty"`
}

func lineOf(resource pcommon.Resource, scope pcommon.InstrumentationScope, record plog.LogRecord) line {
	l := line{
		SeverityText: record.SeverityText(), SeverityNumber: int32(record.SeverityNumber()), EventName: record.EventName(),
		TraceID: record.TraceID().String(), SpanID: record.SpanID().String(), Body: record.Body().AsRaw(),
		Attributes: record.Attributes().AsRaw(), Resource: resource.Attributes().AsRaw(), Scope: scope.Name(),
	}
	if record.Timestamp() != 0 {
		l.Time = record.Timestamp().AsTime().Format(time.RFC3339Nano)
	}
	return l
}

func printLogs(_ context.Context, logs plog.Logs) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				_, isRefused := record.Attributes().Get("refuse")
				if isRefused {
					return status.Error(codes.InvalidArgument, "a record asks to be refused")
				}
				check(encoder.Encode(lineOf(resource.Resource(), scope.Scope(), record)))
			}
		}
	}
	_, err := text.WriteTo(os.Stdout)
	return err
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
