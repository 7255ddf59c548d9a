package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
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
	const dateAlone = `{"time":"2026-01-14T00:00:00","timestamp":"2026-01-14"}`
	p.Run(strings.NewReader(Text([]string{eventAt("2026-01-11T12:00:00"), eventAt("2026-01-12T12:00:00Z"), dateAlone}))).Expect(0)

	times := []string{"2026-01-10T12:00:00", "2026-01-11T03:00:00", "2026-01-12T12:00:00", "2026-01-13T15:00:00"}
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

func TestClickHouseColumnsApplyTheSourcesZone(t *testing.T) {
	t.Parallel()
	inserts := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		wasQuestion := standin.DescribeClickHouse(w, request, "at DateTime64(3, 'UTC')", "n Nullable(UInt32)")
		if !wasQuestion {
			inserts <- unpacked(request.Body)
		}
	}))
	defer server.Close()

	p := Build(t, `sources: tokyo: {driver: "stdin", timezone: "Asia/Tokyo"}
sources: plain: {driver: "file", path: "plain.json"}
pipelines: a: [{from: "tokyo"}, {publish: "all"}]
pipelines: b: [{from: "plain"}, {publish: "all"}]
pipelines: c: [{subscribe: "all"}, {select: ["at"]}, {to: "out"}]
pipelines: d: [{subscribe: "all"}, {where: "has(rare)"}, {summarize: n: "count()", by: ["at"]}, {select: ["at", "n"]}, {to: "out"}]
sources: berlin: {driver: "file", path: "berlin.json", timezone: "Europe/Berlin"}
pipelines: e: [{from: "berlin"}, {summarize: n: "count()", by: ["at"]}, {select: ["at", "n"]}, {to: "out"}]
topics: all: {}
sinks: out: {driver: "clickhouse", url: {env: "PEER"}, table: "logs"}`)
	p.Env = []string{"PEER=" + server.URL}
	p.Append("plain.json", `{"at":"2026-01-10T12:00:00"}`)
	p.Append("berlin.json", `{"at":"2026-01-12T12:00:00"}`)
	p.Run(strings.NewReader(`{"at":"2026-01-11T12:00:00","rare":true}`))

	server.Close()
	close(inserts)
	var rows []string
	for insert := range inserts {
		rows = append(rows, Lines(insert)...)
	}
	EqualUnordered(t, rows, []string{`{"at":"2026-01-10T12:00:00Z"}`, `{"at":"2026-01-11T03:00:00Z"}`, `{"at":"2026-01-12T11:00:00Z","n":1}`})
	letters := p.Lines(DeadLetters)
	if len(letters) != 1 || !strings.Contains(letters[0], "no longer tells whose timezone applies") {
		t.Errorf("want one dead letter, for the summary of two zones, but got %q", letters)
	}
}

func TestBufferedEventsOfARenamedSourceKeepItsZone(t *testing.T) {
	t.Parallel()
	const spec = `sources: NAME: {driver: "file", path: "tokyo.json", watch: "1s", timezone: "Asia/Tokyo"}
sources: plain: {driver: "file", path: "plain.json", watch: "1s"}
pipelines: a: [{from: "NAME"}, {publish: "all"}]
pipelines: b: [{from: "plain"}, {publish: "all"}]
pipelines: c: [{subscribe: "all", buffer: "disk"}, {set: at: "parse_time(at)"}, {to: "out"}]
topics: all: {}
sinks: out: {driver: "http", url: {env: "SINK"}}
`
	p, sink := Build(t, strings.ReplaceAll(spec, "NAME", "old")), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	p.Append("tokyo.json", `{"at":"2026-01-11T12:00:00"}`+"\n")
	sink.SetDown(true)
	run := p.Start()
	run.AwaitLog("will keep trying")
	run.Stop()

	sink.SetDown(false)
	run = redeploy(t, p, strings.ReplaceAll(spec, "NAME", "new")+`renamed: "sources.old": "sources.new"`).Start()
	Await(t, "the buffered event", func() bool { return len(sink.received()) > 0 })
	run.Stop()
	EqualUnordered(t, sink.received(), []string{`{"at":"2026-01-11T03:00:00Z"}`})
}
