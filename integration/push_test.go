//go:build integration

package integration_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestSplunksOwnClientSendsToUs(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "splunk_hec", listen: "127.0.0.1:0", tokens: [{secret: "TOKEN"}], tls: {cert: "cert.pem", key: "key.pem"}}
pipelines: a: [{from: "in"}, {set: {index: "$meta.index", at: "$meta.time"}}, {to: "out"}]
sinks: out: driver: "stdout"`)
	p.Certificate()
	p.Env = []string{"TOKEN=token"}
	run := p.Start()
	tool(t, p.Dir, "", "npm", "install", "--prefix", p.Dir, "--ignore-scripts", "splunk-logging@0.11.1")
	reply := tool(t, p.Dir, `
const logger = new (require("splunk-logging").Logger)({token: "token", url: "https://`+run.Address()+`", maxBatchCount: 0});
logger.send({message: {n: 1}, metadata: {sourcetype: "app", index: "main", time: 1767225600.5}});
logger.send({message: "text", severity: "warn", metadata: {time: 1767225601}});
logger.flush((err, _, body) => console.log(err || JSON.stringify(body)));`, "node")
	run.Stop()
	Equal(t, append(run.Lines(), Lines(reply)...), []string{
		`{"message":{"n":1},"severity":"info","source_type":"app","index":"main","at":1767225600.500}`,
		`{"message":"text","severity":"warn","source_type":"unknown","at":1767225601.000}`, `{"text":"Success","code":0}`,
	})
}

func TestLoggerSendsToUs(t *testing.T) {
	t.Parallel()
	for protocol, styles := range map[string][]string{"tcp": {"--rfc3164", "--rfc5424", "--octet-count"}, "udp": {"--rfc3164", "--rfc5424"}} {
		p := Build(t, `sources: in: {driver: "syslog", listen: "127.0.0.1:0", anonymous: true, protocol: "`+protocol+`"}
pipelines: a: [{from: "in"}, {select: ["facility", "severity", "app", "procid", "message"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
		run := p.Start()
		var want []string
		for _, style := range styles {
			tool(t, p.Dir, "", "logger", "--"+protocol, style, "-n", "127.0.0.1", "-P", strings.TrimPrefix(run.Address(), "127.0.0.1:"), "-t", "app", "--id=7", "-p", "local3.err", "--", "é "+style)
			want = append(want, `{"facility":"local3","severity":"err","app":"app","procid":"7","message":"é `+style+`"}`)
		}
		p.AwaitLines("out", len(want))
		EqualUnordered(t, p.Lines("out"), want)
	}
}

func TestTheOpenTelemetryReceiverTakesWhatWeSend(t *testing.T) {
	t.Parallel()
	p, address, binary := Build(t, `sources: in: {driver: "stdin", source_type: "app"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "splunk_hec", url: {env: "PEER"}, token: {secret: "TOKEN"}, index: "i{n}", time: "at"}`), FreeAddress(t), filepath.Join(t.TempDir(), "receiver")
	tool(t, "peers", "", "go", "build", "-o", binary, "./hecreceiver")
	output, err := os.Create(p.Path("received"))
	Must(t, err)
	defer output.Close()
	receiver := exec.Command(binary, address)
	receiver.Stdout = output
	serve(t, address, receiver)
	p.Env = []string{"PEER=http://" + address, "TOKEN=token"}
	p.Run(strings.NewReader(`{"n":1,"at":"2026-01-01T00:00:00Z"}{"n":2,"at":1767225600.5}`)).Expect(0)
	EqualUnordered(t, p.Lines("received"), []string{
		`app i1 1767225600000 {"at":"2026-01-01T00:00:00Z","n":1,"source_type":"app"}`, `app i2 1767225600500 {"at":1767225600.5,"n":2,"source_type":"app"}`,
	})
}
