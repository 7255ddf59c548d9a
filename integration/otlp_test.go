//go:build integration

package integration_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestTheOpenTelemetryExportersSendToUs(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "exporter")
	tool(t, "peers", "", "go", "build", "-o", binary, "./otlpexporter")
	p := Build(t, `sources: in: {driver: "otlp", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}], tls: {cert: "cert.pem", key: "key.pem"}}
pipelines: a: [{from: "in"}, {drop: ["source_type"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Certificate()
	p.Env = []string{"TOKEN=right"}
	address := p.Start().Address()
	export := func(protocol, token, more string) (string, error) {
		config := fmt.Sprintf(`{"endpoint": "https://%s", "tls": {"ca_file": %q}, "headers": {"authorization": "Bearer %s"}, %s}`,
			address, p.Path("cert.pem"), token, more)
		said, err := exec.CommandContext(t.Context(), binary, protocol, config).CombinedOutput()
		return string(said), err
	}

	var want []string
	for _, way := range [][2]string{{"grpc", ""}, {"http", `"encoding": "proto", `}, {"http", `"encoding": "json", `}} {
		protocol, encoding := way[0], way[1]
		for _, compression := range []string{"none", "gzip", "zstd"} {
			said, err := export(protocol, "right", encoding+`"compression": "`+compression+`"`)
			if err != nil {
				t.Fatalf("%v with %s: %s", way, compression, said)
			}
			want = append(want,
				`{"time":"2026-01-01T00:00:00.000000001Z","severity_text":"Warning","severity_number":13,"event_name":"checkout",`+
					`"trace_id":"ab000000000000000000000000000001","span_id":"cd00000000000002","body":"é\n\"",`+
					`"attributes":{"int":-9223372036854775808,"zero":0,"double":0.5,"endless":"Infinity","bytes":"/wA=","null":null,"list":["",{"in":true},[]]},`+
					`"resource":{"service.name":"shop"},"scope":{"name":"cart","version":"1","attributes":{"beta":false}}}`,
				`{"time":"2026-01-01T00:00:01Z","attributes":{},"resource":{},"scope":{}}`)
			Equal(t, p.Lines("out"), want)
		}
		if strings.Contains(encoding, "json") {
			continue // the exporter reads the reason for a refusal only in protobuf
		}
		said, _ := export(protocol, "wrong", encoding+`"compression": "gzip"`)
		if !strings.Contains(said, "Permanent error") || !strings.Contains(said, "send a valid token") {
			t.Errorf("%v with a wrong token: %s", way, said)
		}
		said, _ = export(protocol, "right", encoding+`"compression": "snappy"`)
		if !strings.Contains(said, "gzip or zstd") {
			t.Errorf("%v with snappy: %s", way, said)
		}
	}
}
