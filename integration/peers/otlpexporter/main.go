// Command otlpexporter sends two log records with one of the OpenTelemetry Collector's exporters. Its arguments
// are "grpc" or "http", and the exporter's configuration in JSON. It fails if the export does.
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/exporter/otlpexporter"
	"go.opentelemetry.io/collector/exporter/otlphttpexporter"
	"go.opentelemetry.io/collector/pdata/plog"
)

func main() {
	factory, ctx := otlpexporter.NewFactory(), context.Background()
	if os.Args[1] == "http" {
		factory = otlphttpexporter.NewFactory()
	}
	// With no queue and no retries, the export's own result comes back.
	off := map[string]any{"enabled": false}
	settings := map[string]any{"sending_queue": off, "retry_on_failure": off}
	check(json.Unmarshal([]byte(os.Args[2]), &settings))
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(settings).Unmarshal(config))
	exporter, err := factory.CreateLogs(ctx, exportertest.NewNopSettings(factory.Type()), config)
	check(err)
	check(exporter.Start(ctx, componenttest.NewNopHost()))
	check(exporter.ConsumeLogs(ctx, sample()))
	check(exporter.Shutdown(ctx))
}

// sample has a record with every kind of value, and one with next to nothing.
func sample() plog.Logs {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", "shop")
	scope := resource.ScopeLogs().AppendEmpty()
	scope.Scope().SetName("cart")
	scope.Scope().SetVersion("1")
	scope.Scope().Attributes().PutBool("beta", false)

	full := scope.LogRecords().AppendEmpty()
	full.SetTimestamp(1767225600_000000001)
	full.SetSeverityText("Warning")
	full.SetSeverityNumber(plog.SeverityNumberWarn)
	full.SetEventName("checkout")
	full.SetTraceID([16]byte{0xab, 15: 1})
	full.SetSpanID([8]byte{0xcd, 7: 2})
	full.Body().SetStr("é\n\"")
	attributes := full.Attributes()
	attributes.PutInt("int", math.MinInt64)
	attributes.PutInt("zero", 0)
	attributes.PutDouble("double", 0.5)
	attributes.PutDouble("endless", math.Inf(1))
	attributes.PutEmptyBytes("bytes").Append(0xff, 0)
	attributes.PutEmpty("null")
	check(attributes.PutEmptySlice("list").FromRaw([]any{"", map[string]any{"in": true}, []any{}}))

	bare := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	bare.SetObservedTimestamp(1767225601_000000000)
	return logs
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
