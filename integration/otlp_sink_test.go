//go:build integration

package integration_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// otlpLoad gives some events, the receiver's lines for the good ones, and the number of bad ones.
func otlpLoad(first, end int) (events, want []string, bad int) {
	for n := first; n < end; n++ {
		switch n % 20_000 {
		case 7:
			events = append(events, fmt.Sprintf(`{"n":%d,"refuse":true}`, n))
			bad++
		case 8:
			events = append(events, fmt.Sprintf(`{"n":%d,"at":"yesterday"}`, n))
			bad++
		default:
			events = append(events, fmt.Sprintf(`{"n":%d,"message":"m","service":"s%d"}`, n, n/3%2))
			want = append(want, fmt.Sprintf(`{"body":"m","attributes":{"n":%d,"service":"s%d"},"resource":{"service.name":"s%[2]d"}}`, n, n/3%2))
		}
	}
	return events, want, bad
}

func TestTheOpenTelemetryReceiverGetsEveryGoodEventAcrossARestart(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "receiver")
	tool(t, "peers", "", "go", "build", "-o", binary, "./otlpreceiver")
	for _, protocol := range []string{"http", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "otlp", protocol: "`+protocol+`", url: {env: "PEER"}, time: "at", resource: "service.name": "service"}`)
			address := FreeAddress(t)
			p.Env = []string{"PEER=http://" + address}
			start := func(output string) *exec.Cmd {
				file, err := os.Create(p.Path(output))
				Must(t, err)
				defer file.Close()
				receiver := exec.Command(binary, protocol, address)
				receiver.Stdout = file
				serve(t, address, receiver)
				return receiver
			}
			received := func() []string { return Distinct(append(p.Lines("before"), p.Lines("after")...)) }
			events, want, bad := otlpLoad(0, 100_000)
			const rich = `{"time":"2026-01-01T00:00:00.000000001Z","severity_text":"Warning","severity_number":13,"event_name":"checkout",` +
				`"trace_id":"ab000000000000000000000000000001","span_id":"cd00000000000002","body":{"text":"é\n\""},` +
				`"attributes":{"double":0.5,"int":-9223372036854775808,"list":["",{"in":true},[]],"null":null},"resource":{"service.name":"shop"},"scope":`
			events = append(events, rich+`{"name":"cart"}}`)
			want = append(want, rich+`"cart"}`)

			receiver := start("before")
			p.Append("in", Text(events[:50_000]))
			run := p.Start()
			p.AwaitLines("before", 25_000)
			Must(t, receiver.Process.Kill())
			_ = receiver.Wait()
			p.Append("in", Text(events[50_000:]))
			run.AwaitLog("will keep trying")
			start("after")
			p.AwaitLines("after", 49_000)
			p.AwaitLines(DeadLetters, bad)
			Await(t, "every good event", func() bool { return len(received()) >= len(want) })
			run.Stop()

			EqualUnordered(t, received(), want)
			letters := Text(p.Lines(DeadLetters))
			if len(Lines(letters)) != bad || strings.Count(letters, "refused with") != bad/2 || strings.Count(letters, "neither RFC 3339") != bad/2 {
				t.Errorf("want %d dead letters, half of each kind, and got\n%s", bad, letters)
			}
		})
	}
}
