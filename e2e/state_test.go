package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const httpSource = `sources: in: {driver: "http", listen: "127.0.0.1:0", anonymous: true, source_type: "x"}
`

func post(t *testing.T, run *Process, events []string) {
	t.Helper()
	converse(t, "http://"+run.Address(), []exchange{{"/", Text(events), nil, 200, ""}})
}

// redeploy gives the program of another spec in the same directory.
func redeploy(t *testing.T, p *Program, spec string) *Program {
	next := Build(t, spec)
	next.Dir = p.Dir
	next.Env = p.Env
	return next
}

func TestUnclaimedEventsKeepAProgramFromStartingUntilRenamedOrDiscarded(t *testing.T) {
	t.Parallel()
	const httpSink = `sinks: out: {driver: "http", url: {env: "SINK"}}` + "\n"
	for name, c := range map[string]struct{ spec, section, kind string }{
		"a disk buffer": {`topics: all: {}
pipelines: {ingest: [{from: "in"}, {publish: "all"}], NAME: [{subscribe: "all", buffer: "disk"}, {to: "out"}]}
` + httpSink, "pipelines", "a disk buffer"},
		"a window": {`pipelines: NAME: [{from: "in"}, {summarize: n: "distinct(n)", every: "5s", time: "0", lateness: "2s"}, {unroll: "n"}, {to: "out"}]
` + httpSink, "pipelines", "open summarize windows"},
		"staged objects": {`pipelines: a: [{from: "in"}, {to: "NAME"}]
sinks: NAME: {driver: "aws_s3", bucket: "b", endpoint: {env: "SINK"}, compression: "none"}
`, "sinks", "staged S3 objects"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			named := func(name string) string { return httpSource + strings.ReplaceAll(c.spec, "NAME", name) }
			p, sink := Build(t, named("old")), startReceiver(t)
			p.Env = []string{"SINK=" + sink.url(), "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}
			strand := func() {
				sink.SetDown(true)
				run := p.Start()
				post(t, run, Events(0, 100))
				run.Kill()
				sink.SetDown(false)
			}
			strand()
			advice := fmt.Sprintf(`renamed: "%s.old": "%[1]s.new"`, c.section)
			forgetful := redeploy(t, p, named("new"))
			forgetful.Start().Expect(1, "has 100 in "+c.kind, strings.ReplaceAll(advice, `"`, `\"`), "--discard-state "+c.section+".old")

			run := redeploy(t, p, named("new")+advice).Start()
			Await(t, "the old events", func() bool { return len(sink.received()) == 100 })
			run.Stop()

			strand()
			run = forgetful.Start("--discard-state", c.section+".old")
			run.AwaitLog("msg=listening")
			run.Signal(syscall.SIGTERM).Expect(0, "lost_events=100")
			if got := len(sink.received()); got != 100 {
				t.Errorf("%d events have arrived", got)
			}
		})
	}
}

func TestRemovingADiskBufferIsRefusedUntilItHasDrained(t *testing.T) {
	t.Parallel()
	p, sink := Build(t, buffered), startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	without := redeploy(t, p, strings.Replace(buffered, `, buffer: "disk", max_disk: 8Mi`, "", 1))
	sink.SetDown(true)
	p.Append("in", Text(Events(0, 10)))
	run := p.Start()
	p.AwaitLines("archive", 10)
	run.Stop()
	without.Start().Expect(1, "pipelines.siem has 10 in a disk buffer", "until it has drained")

	sink.SetDown(false)
	run = p.Start()
	Await(t, "the buffer to drain", func() bool { return len(sink.received()) == 10 })
	run.Stop()
	run, _ = without.StartWithAdmin()
	run.Stop()
}

func TestARenamedSourceGoesOnWhereItWas(t *testing.T) {
	t.Parallel()
	named := func(name string) string {
		return fmt.Sprintf(`sources: %s: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: %[1]q}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}
`, name)
	}
	p := Build(t, named("old"))
	for i, program := range []*Program{p, redeploy(t, p, named("new")+`renamed: "sources.old": "sources.new"`)} {
		p.Append("in", Text(Events(i, i+1)))
		run := program.Start()
		p.AwaitLines("out", i+1)
		run.Stop()
	}
	Equal(t, p.Lines("out"), Events(0, 2))
	p.Start().AwaitLog("will read its files again")
}

func TestAStopKeepsWindowsAndKeys(t *testing.T) {
	t.Parallel()
	p := Build(t, httpSource+`pipelines: a: [
	{from: "in"}, {fork: [{summarize: seen: "count()", every: "3650d"}, {to: "totals"}]},
	{parallel: [{deduplicate: ["n"], limit: 2}], route_by: "n"}, {select: ["n"]}, {to: "out"},
]
sinks: {for name in ["out", "totals"] {(name): {driver: "file", path: name}}}`)
	for i, end := range []func(*Process){(*Process).Stop, (*Process).Kill, (*Process).Stop, (*Process).Stop} {
		p.Env = []string{fmt.Sprint("GOMAXPROCS=", 2+i/2)} // the number of workers changes too
		run := p.Start()
		post(t, run, Events(0, 50))
		end(run)
	}
	if passed, totals := p.Lines("out"), p.Lines("totals"); len(passed) != 100 || len(totals) > 0 {
		t.Errorf("%d events have passed, and the totals are %v", len(passed), totals)
	}
	redeploy(t, p, httpSource+`pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: driver: "discard"`).Start().Expect(1, "has 200 in open summarize windows")
}

func TestStepsThatAreAlikeKeepTheirOwnState(t *testing.T) {
	t.Parallel()
	const (
		few  = `{fork: [{where: "n < 2"}, {deduplicate: ["n % 2"]}, {set: kind: 1}, {to: "out"}]}, `
		many = `{fork: [{where: "n >= 2"}, {deduplicate: ["n % 2"]}, {set: kind: 2}, {to: "out"}]}, `
	)
	spec := func(forks string) string {
		return httpSource + `pipelines: a: [{from: "in"}, {select: ["n"]}, ` + forks + `{to: "rest"}]
sinks: {out: {driver: "file", path: "out"}, rest: driver: "discard"}`
	}
	p := Build(t, spec(many))
	for _, program := range []*Program{p, redeploy(t, p, spec(few+many)), redeploy(t, p, spec(many+few))} {
		run := program.Start()
		post(t, run, Events(0, 4))
		run.Stop()
	}
	Equal(t, p.Lines("out"), []string{`{"n":2,"kind":2}`, `{"n":3,"kind":2}`, `{"n":0,"kind":1}`, `{"n":1,"kind":1}`})
}

func TestEventTimeClosesWindowsAndNeverDropsAnEvent(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {summarize: n: "count()", every: "5m", time: "t"}, {select: {start: "window.start", n: "n", late: "late"}}, {to: "out"}]
sinks: out: driver: "stdout"`)
	var events []string
	for _, at := range []string{
		"2026-01-01T00:04:59Z", "2026-01-01T00:05:59Z", "2026-01-01T00:04:00Z", // within the lateness
		"2999-01-01T00:00:00Z", "2999-01-01T00:00:01Z", "2026-06-01T00:00:00Z", "2026-01-01T00:03:00Z", // none of these closes anything
		"2026-01-01T00:06:00Z", "2026-01-01T00:01:00Z", "2026-01-01T00:02:00Z", "1969-12-31T23:59:00Z", "soon",
	} {
		events = append(events, fmt.Sprintf(`{"t":%q}`, at))
	}
	run := p.Run(strings.NewReader(Text(append(events, "{}"))))
	run.Expect(3)
	EqualUnordered(t, run.Lines(), []string{
		`{"start":"2026-01-01T00:00:00Z","n":3}`, `{"start":"2026-01-01T00:00:00Z","n":2,"late":true}`, `{"start":"2026-01-01T00:05:00Z","n":2}`,
		`{"start":"2026-06-01T00:00:00Z","n":1}`, `{"start":"2999-01-01T00:00:00Z","n":2}`, `{"start":"1969-12-31T23:55:00Z","n":1,"late":true}`,
	})
	Equal(t, reasons(p.Lines(DeadLetters)), []string{"summarize: the time is neither RFC 3339 nor seconds since 1970 (from_epoch reads other units)", "summarize: the event has no time"})
}

// timed gives events with a time each second, a little out of order.
func timed(random *rand.Rand, first, end int) (events []string) {
	const start = 1_700_000_000
	for n := first; n < end; n++ {
		events = append(events, fmt.Sprintf(`{"n":%d,"t":%d,"user":"u%d","parts":[1,2,3]}`, n, start+n-random.IntN(2), random.IntN(500)))
	}
	return events
}

func TestFilesOfTheSameHoursShareTheirWindows(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in/*"}
pipelines: a: [{from: "in"}, {summarize: n: "count()", every: "1h", time: "t"}, {where: "late or n % 3 != 0"}, {to: "out"}]
sinks: out: driver: "stdout"`)
	for _, host := range []string{"a", "b", "c"} {
		p.Append("in/"+host, Text(timed(rand.New(rand.NewPCG(1, 1)), 0, 50_000)))
	}
	run := p.Run(nil)
	run.Expect(0)
	Equal(t, run.Lines(), nil)
}

func TestDeduplicateCountsInEventTime(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {deduplicate: ["k"], within: "10s", time: "t"}, {to: "out"}]
sinks: out: {driver: "stdout", body: "t"}`)
	run := p.Run(strings.NewReader(`{"k":1,"t":100}{"k":1,"t":109}{"k":2,"t":9999999999}{"k":1,"t":95}{"k":1,"t":110}{"k":1,"t":119}{"k":1}`))
	run.Expect(3)
	Equal(t, run.Lines(), []string{"100", "9999999999", "110"})
}

// counting has steps that would all show a record which is counted twice. The archive lags, and so makes the source
// send again what they have counted.
const counting = `topics: all: {}
pipelines: {
	ingest: [{from: "in"}, {publish: "all"}]
	archive: [{subscribe: "all"}, {to: "archive"}]
	direct: [{subscribe: "all"}, {unroll: "parts"}, {summarize: {n: "count()", sum: "sum(parts)", users: "count_distinct(user)"}, #windows}, {to: "out"}]
	buffered: [{subscribe: "all", buffer: "disk"}, {summarize: buffered: "sum(n)", #windows}, {to: "out"}]
	distinct: [{subscribe: "all"}, {deduplicate: ["user"], limit: 2, within: "20m", time: "t"}, {summarize: passed: "sum(n)", #windows}, {to: "out"}]
}
#windows: {every: "10m", time: "t", lateness: "10s", ...}
sinks: {out: {driver: "file", path: "out"}, archive: {driver: "http", url: {env: "SINK"}}}`

func TestStopsAndKillsGiveTheSummariesOfAnUnbrokenRun(t *testing.T) {
	t.Parallel()
	const rounds, each = 10, 1500
	whole := func(p *Program) []string {
		return slices.DeleteFunc(Distinct(p.Lines("out")), func(line string) bool { return !json.Valid([]byte(line)) })
	}
	events := timed(rand.New(rand.NewPCG(3, 3)), 0, rounds*each)
	unbroken := Build(t, `sources: in: {driver: "stdin", source_type: "x"}`+"\n"+counting)
	unbroken.Env = []string{"SINK=" + startReceiver(t).url()}
	unbroken.Run(strings.NewReader(Text(events))).Expect(0)
	want := whole(unbroken)

	for _, source := range []string{"file", "kafka"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			var p *Program
			from := upstream{source: `{driver: "file", path: "in", watch: "20ms"}`, send: func(events []string) { p.Append("in", Text(events)) }}
			if source == "kafka" {
				from = onePartition(t)
			}
			p = Build(t, "sources: in: "+from.source+"\n"+counting)
			archive, random := startReceiver(t), rand.New(rand.NewPCG(4, 4))
			p.Env = append(from.env, "SINK="+archive.url())
			for some := range slices.Chunk(events, each) {
				from.send(some)
				archive.refuseWith(pick(random, 0, http.StatusServiceUnavailable))
				run, _ := p.StartWithAdmin("--drain-timeout=300ms")
				time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
				run.Signal(pick(random, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM)).Exit()
			}
			archive.refuseWith(0)
			run := p.Start()
			Await(t, "the last window to fall quiet", func() bool { return len(whole(p)) >= len(want) })
			run.Stop()
			Equal(t, whole(p), want)
		})
	}
}

func TestADamagedJournalIsNamedAndItsRestIsUsed(t *testing.T) {
	t.Parallel()
	p := Build(t, httpSource+`pipelines: a: [{from: "in"}, {summarize: seen: "count()", by: ["n"], every: "1m", time: "0", lateness: "2s"}, {select: ["n"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	run := p.Start()
	for n := range 3 {
		post(t, run, Events(n*111, n*111+1))
	}
	run.Kill()
	paths, _ := filepath.Glob(p.Path("state/pipelines.a/*.windows"))
	content, err := os.ReadFile(paths[0])
	Must(t, err)
	Must(t, os.WriteFile(paths[0], []byte(strings.Replace(string(content), "[111]", "[112]", 1)), 0o600))
	run = p.Start()
	p.AwaitLines("out", 2)
	run.Signal(syscall.SIGTERM).Expect(0, filepath.Base(paths[0]), "lost_state_sections=1")
	Equal(t, p.Lines("out"), []string{`{"n":0}`, `{"n":222}`})
}

// onePartition is a Kafka topic that keeps the order of all its records.
func onePartition(t *testing.T) upstream {
	kafka := startKafka(t)
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.Address()))
	Must(t, err)
	t.Cleanup(client.Close)
	return upstream{
		source: `{driver: "kafka", brokers: [{env: "PEER"}], topics: ["in"], group: "g", source_type: "x"}`,
		env:    []string{"PEER=" + kafka.Address()},
		send: func(events []string) {
			var records []*kgo.Record
			for _, event := range events {
				records = append(records, &kgo.Record{Topic: "in", Key: []byte("one"), Value: []byte(event)})
			}
			Must(t, client.ProduceSync(t.Context(), records...).FirstErr())
		},
	}
}

// With this many keys, deduplicate works out those of the next events in advance. In the branch, an event's key is
// not the one that it came with.
func TestDeduplicateOfManyKeysGoesByEachEventAsItIsThen(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "stdin"}
pipelines: a: [
	{from: "in"},
	{if: "kind > 0", then: [{where: "kind != 1"}, {if: "kind == 2", then: [{set: k: "k + 1"}]}, {deduplicate: ["k"]}]},
	{to: "out"},
]
sinks: out: {driver: "stdout"}`)
	random, isSeen := rand.New(rand.NewPCG(1, 0)), map[int]bool{}
	var input, want []string
	for range 200_000 {
		kind, key := random.IntN(6), random.IntN(60_000)
		input = append(input, fmt.Sprintf(`{"kind":%d,"k":%d}`, kind, key))
		if kind == 2 {
			key++
		}
		if kind == 0 || kind > 1 && !isSeen[key] {
			want = append(want, fmt.Sprintf(`{"kind":%d,"k":%d}`, kind, key))
		}
		isSeen[key] = isSeen[key] || kind > 1
	}
	run := p.Run(strings.NewReader(Text(input)))
	Equal(t, run.Lines(), want)
}

func TestTheBacklogOfOneWatchedFileClosesWindowsAtOnce(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: main: [{from: "in"}, {summarize: n: "count()", every: "1m", time: "t", lateness: "10m"}, {select: ["n"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("in", Text([]string{`{"t":1}`, `{"t":2}`, `{"t":900}`}))
	run := p.Start()
	p.AwaitLines("out", 1)
	run.Stop()
	Equal(t, p.Lines("out"), []string{`{"n":2}`})
}
