package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// otlpWorkloads send each line as the body of a record, as an agent that follows files does.
func otlpWorkloads() []workload {
	source := listeningSource("otlp")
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
	scope := embedded(nil, scopeScope, embedded(nil, scopeName, []byte("bench")))
	for _, line := range lines {
		record := protowire.AppendTag(nil, recordTime, protowire.Fixed64Type)
		record = protowire.AppendFixed64(record, otlpTime)
		record = embedded(record, recordSeverityText, []byte("INFO"))
		record = embedded(record, recordBody, otlpString(line))
		record = embedded(record, recordAttributes, otlpPair("log.file.name", "eve.json"))
		scope = embedded(scope, scopeRecords, record)
	}
	resource := embedded(nil, resourceAttributes, otlpPair("service.name", "sensor"))
	logs := embedded(nil, resourceResource, resource)
	logs = embedded(logs, resourceScopeLogs, scope)
	return grpcFrame(embedded(nil, requestResourceLogs, logs))
}

func otlpString(text string) []byte { return embedded(nil, valueString, []byte(text)) }

func otlpPair(key, text string) []byte {
	pair := embedded(nil, pairKey, []byte(key))
	return embedded(pair, pairValue, otlpString(text))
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
	tally, err := appendTo(outputFile)
	if err != nil {
		return err
	}
	server := http.Server{Addr: os.Getenv("LISTEN"), Protocols: new(http.Protocols)}
	server.Protocols.SetUnencryptedHTTP2(true)
	server.Handler = bodyHandler(func(body []byte) {
		records := bytes.Count(body, []byte("log.file.name"))
		_, _ = calls.Write(body)
		_ = calls.Sync()
		_, _ = tally.Write(bytes.Repeat([]byte("\n"), records))
	})
	return server.ListenAndServe()
}
