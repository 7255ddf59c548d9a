package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// otlpWorkloads send each line as the body of a record, as an agent that follows files does.
func otlpWorkloads() []workload {
	const source = `driver: "otlp", listen: {env: "LISTEN"}, anonymous: true`
	overGRPC := sender{path: "/opentelemetry.proto.collector.logs.v1.LogsService/Export", encode: otlpCall, isGRPC: true}
	inJSON := sender{path: "/v1/logs", encode: otlpJSON}
	return []workload{
		{name: "otlp source, gRPC", floor: "gRPC server", source: source, stage: overGRPC.stage},
		{name: "otlp source, JSON", floor: "HTTP server", source: source, stage: inJSON.stage},
	}
}

const otlpTime = 1767225600_123456789

// otlpCall gives a gRPC frame with an ExportLogsServiceRequest.
func otlpCall(lines []string) []byte {
	pair := func(key, text string) []byte {
		return embedded(embedded(nil, 1, []byte(key)), 2, embedded(nil, 1, []byte(text)))
	}
	scope := embedded(nil, 1, embedded(nil, 1, []byte("bench")))
	for _, line := range lines {
		record := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), otlpTime)
		record = embedded(record, 3, []byte("INFO"))
		record = embedded(record, 5, embedded(nil, 1, []byte(line)))
		record = embedded(record, 6, pair("log.file.name", "eve.json"))
		scope = embedded(scope, 2, record)
	}
	resource := embedded(nil, 1, embedded(nil, 1, pair("service.name", "sensor")))
	request := embedded(nil, 1, embedded(resource, 2, scope))
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
}

// otlpJSON ends each record with a newline, by which the floor's output is counted.
func otlpJSON(lines []string) []byte {
	const pair = `{"key":%q,"value":{"stringValue":%q}}`
	var records []string
	for _, line := range lines {
		records = append(records, fmt.Sprintf(`{"timeUnixNano":"%d","severityText":"INFO","body":{"stringValue":%s},"attributes":[`+pair+"]}\n",
			otlpTime, strconv.Quote(line), "log.file.name", "eve.json"))
	}
	return fmt.Appendf(nil, `{"resourceLogs":[{"resource":{"attributes":[`+pair+`]},"scopeLogs":[{"scope":{"name":"bench"},"logRecords":[%s]}]}]}`,
		"service.name", "sensor", strings.Join(records, ","))
}

// serveCalls is serveBodies over HTTP/2. It stores the calls as they are, and a newline for each of their records.
func serveCalls(context.Context) error {
	calls, err := appendTo("calls")
	if err != nil {
		return err
	}
	tally, err := appendTo("out.ndjson")
	if err != nil {
		return err
	}
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	server := http.Server{Addr: os.Getenv("LISTEN"), Protocols: new(http.Protocols)}
	server.Protocols.SetUnencryptedHTTP2(true)
	server.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		// A failure shows in the count.
		_, _ = body.ReadFrom(r.Body)
		records := bytes.Count(body.Bytes(), []byte("log.file.name"))
		_, _ = body.WriteTo(calls)
		_ = calls.Sync()
		_, _ = tally.Write(bytes.Repeat([]byte("\n"), records))
	})
	return server.ListenAndServe()
}
