package e2e_test

import (
	"io"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestSinksThatFindATimeApplyItsSourcesZone(t *testing.T) {
	t.Parallel()
	collector := Build(t, `sources: in: {driver: "otlp", listen: "127.0.0.1:0", anonymous: true}
pipelines: a: [{from: "in"}, {select: ["time"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	collectorAddress := collector.Start().Address()
	relay := listen(t)
	relayed := make(chan string, 1)
	go func() {
		conn, err := relay.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		text, _ := io.ReadAll(conn) // the test fails on what is missing
		relayed <- string(text)
	}()

	p := Build(t, `sources: tokyo: {driver: "stdin", timezone: "Asia/Tokyo"}
sources: plain: {driver: "file", path: "plain.json"}
pipelines: a: [{from: "tokyo"}, {publish: "all"}]
pipelines: b: [{from: "plain"}, {publish: "all"}]
pipelines: c: [{subscribe: "all"}, {fork: [{to: "otlp"}]}, {to: "syslog"}]
pipelines: d: [{subscribe: "all"}, {where: "has(rare)"}, {summarize: n: "count()", by: ["time"]}, {to: "otlp"}]
topics: all: {}
sinks: otlp: {driver: "otlp", url: {env: "COLLECTOR"}}
sinks: syslog: {driver: "syslog", address: {env: "RELAY"}}`)
	p.Env = []string{"COLLECTOR=http://" + collectorAddress, "RELAY=" + relay.Address()}
	eventAt := func(time string) string { return `{"time":"` + time + `","timestamp":"` + time + `"}` }
	p.Append("plain.json", eventAt("2026-01-10T12:00:00"))
	p.Run(strings.NewReader(Text([]string{eventAt("2026-01-11T12:00:00"), eventAt("2026-01-12T12:00:00Z")}))).Expect(0)

	times := []string{"2026-01-10T12:00:00", "2026-01-11T03:00:00", "2026-01-12T12:00:00"}
	messages := <-relayed
	var records []string
	for _, time := range times {
		records = append(records, `{"time":"`+time+`Z"}`)
		if !strings.Contains(messages, ">1 "+time) {
			t.Errorf("no header has %s:\n%s", time, messages)
		}
	}
	EqualUnordered(t, collector.Lines("out"), records)
}
