// Command hecreceiver runs the OpenTelemetry Collector's HEC receiver on an address, and prints the
// sourcetype, index, time and body of each event.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/open-telemetry/opentelemetry-collector-contrib/receiver/splunkhecreceiver"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	factory, ctx := splunkhecreceiver.NewFactory(), context.Background()
	config := factory.CreateDefaultConfig()
	check(confmap.NewFromStringMap(map[string]any{"endpoint": os.Args[1]}).Unmarshal(config))
	printer, err := consumer.NewLogs(printLogs)
	check(err)
	receiver, err := factory.CreateLogs(ctx, receivertest.NewNopSettings(factory.Type()), config, printer)
	check(err)
	check(receiver.Start(ctx, componenttest.NewNopHost()))
	select {}
}

func printLogs(_ context.Context, logs plog.Logs) error {
	for _, resource := range logs.ResourceLogs().All() {
		attributes := resource.Resource().Attributes().AsRaw()
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				fmt.Println(attributes["com.splunk.sourcetype"], attributes["com.splunk.index"], record.Timestamp().AsTime().UnixMilli(), record.Body().AsString())
			}
		}
	}
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
