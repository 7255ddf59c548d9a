package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/specgen"
	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func statusAt(base string) (status telemetry.Status) {
	_, text := request(base+"/status.json", "")
	_ = json.Unmarshal([]byte(text), &status) // a program that is not up has no components
	return status
}

func componentAt(base, name string) telemetry.ComponentStatus {
	for _, c := range statusAt(base).Components {
		if c.Name == name {
			return c
		}
	}
	return telemetry.ComponentStatus{}
}

func openTap(t *testing.T, url string) *bufio.Scanner {
	client := http.Client{Timeout: 2 * time.Minute}
	response, err := client.Get(url)
	Must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return bufio.NewScanner(response.Body)
}

func TestHealthTapsAndTheirGuard(t *testing.T) {
	t.Parallel()
	r := startReceiver(t)
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
topics: all: {}
pipelines: {a: [{from: "in"}, {publish: "all"}], b: [{subscribe: "all"}, {to: "out"}]}
sinks: out: {driver: "http", url: {env: "PEER"}}`)
	p.Env = []string{"PEER=" + r.url()}
	run, base := p.StartWithAdmin()
	converse(t, base, []exchange{
		{"/healthz", "", nil, 200, "ok"},
		{"/debug/pprof/goroutine?debug=1", "", nil, 200, "goroutine profile"},
		{"/tap/al", "", nil, 404, "all"},
		{"/tap/all", "", []string{"X-Forwarded-For", "192.0.2.1"}, 403, "loopback"},
	})

	t.Log("a tap that does not read holds nothing up, and learns what it missed")
	tap, events := openTap(t, base+"/tap/all"), Events(0, 400_000)
	p.Append("in", Text(events))
	Await(t, "every event", func() bool { return componentAt(base, "sinks.out").Sent == int64(len(events)) })
	Equal(t, r.received(), events)
	for seen, missed := 0, 0; seen+missed != len(events); {
		if !tap.Scan() || seen+missed > len(events) {
			t.Fatalf("the tap saw %d and missed %d", seen, missed)
		} else if count, isGap := strings.CutPrefix(tap.Text(), admin.MissedPrefix); isGap {
			var n int
			_, _ = fmt.Sscan(count, &n)
			missed += n
		} else {
			seen++
		}
	}

	t.Log("it is not ready while it drains")
	r.stall.Lock()
	requests := r.seen()
	p.Append("in", "{}\n")
	Await(t, "the request", func() bool { return r.seen() > requests })
	run.Signal(syscall.SIGTERM)
	Await(t, "the drain", func() bool { status, _ := request(base+"/readyz", ""); return status == 503 })
	r.stall.Unlock()
	run.Expect(0)

	p.Env = append(p.Env, "PIPEC_ADMIN_TOKEN=token")
	_, base = p.StartWithAdmin()
	converse(t, base, []exchange{
		{"/tap/al", "", nil, 401, "PIPEC_ADMIN_TOKEN"},
		{"/debug/pprof/heap", "", auth("Bearer wrong"), 401, "PIPEC_ADMIN_TOKEN"},
		{"/tap/al", "", auth("Bearer token"), 404, "all"},
		{"/metrics", "", nil, 200, `pipec_sent_events_total{component="sinks.out"} 0`},
	})
}

// TestCountersAddUp runs random specs on a followed file, until no event is on its way.
func TestCountersAddUp(t *testing.T) {
	t.Parallel()
	for seed, ran := uint64(0), 0; ran < 8; seed++ {
		spec := strings.NewReplacer(`path: "in"`, `path: "in", watch: "20ms"`).Replace(specgen.New(seed).Spec())
		if !strings.Contains(spec, "watch") || !IsValid(t, spec) {
			continue
		}
		ran++
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := Build(t, spec)
			p.Env = []string{"K=key"}
			p.Append("t.csv", "k,v\nx,1\n")
			const records = 5 * 300
			p.Append("in", strings.Repeat(`{"a":"x","b":2,"c":{"d":"xx","e":[1,2]},"w":[1,2,3],"items":[{"k":true}]}
{"a":1,"b":"x","w":"s","type":"t","e":{},"len":3,"x":"r"}`+"\n{}\noops\n"+`{"a":[1,2],"b":[],"e":"1"}`+"\n", records/5))
			_, base := p.StartWithAdmin()
			var unbalanced []telemetry.ComponentStatus
			defer func() { t.Logf("%s\nunbalanced: %+v", spec, unbalanced) }()
			Await(t, "the counters to add up", func() bool {
				var read int64
				unbalanced = nil
				for _, c := range statusAt(base).Components {
					if c.Received+c.Created != c.Sent+c.Filtered+c.Summarized+c.Dropped+c.DeadLetters || c.Queued > 0 {
						unbalanced = append(unbalanced, c)
					} else if c.Name == "sources.in" {
						read = c.Received
					}
				}
				return read == records && unbalanced == nil
			})
		})
	}
}

func TestTheFirstMatchWinsAndEachRuleHasACounter(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms", routing: {default: "rest", rules: [
	{match_field: ".message.kind", match_value: "a", source_type: "a"},
	{match_field: ".message.kind", match_type: "regex", match_value: "a|b", source_type: "b"},
]}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("in", Text(Events(0, 31)))
	_, base := p.StartWithAdmin()
	Await(t, "every event", func() bool { return componentAt(base, "sinks.out").Sent == 31 })
	got := componentAt(base, "sources.in").Rules
	want := []telemetry.RuleStatus{
		{Rule: "0", SourceType: "a", Matches: 11, Condition: `.message.kind == "a"`},
		{Rule: "1", SourceType: "b", Matches: 10, Condition: `.message.kind matches "a|b"`},
		{Rule: "default", SourceType: "rest", Matches: 10},
	}
	if !slices.Equal(got, want) {
		t.Errorf("the rules have %+v, want %+v", got, want)
	}
}

func TestARuleCountsDiscardedFilesApartFromRecords(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "*.log", watch: "20ms", format: "json", routing: {default: "rest", rules: [
	{match_field: ".name", match_value: "noise.log", source_type: null},
]}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("noise.log", Text(Events(0, 5)))
	p.Append("kept.log", Text(Events(0, 7)))
	_, base := p.StartWithAdmin()
	want := []telemetry.RuleStatus{
		{Rule: "0", Files: 1, Discards: true, Condition: `.name == "noise.log"`},
		{Rule: "default", SourceType: "rest", Matches: 7},
	}
	Await(t, "the counts", func() bool { return slices.Equal(componentAt(base, "sources.in").Rules, want) })
}

func TestEachSourceTypeHasItsBytesInAndOut(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms", format: "json", routing: {default: "rest", rules: [
	{match_field: ".message.kind", match_value: "a", source_type: "a"},
]}}
pipelines: a: [{from: "in"}, {drop: ["kind"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("in", strings.Repeat(`{"kind":"a"}`+"\n"+`{"kind":"long"}`+"\n", 10))
	_, base := p.StartWithAdmin()
	in := []telemetry.SourceTypeStatus{{SourceType: "a", ReceivedBytes: 120}, {SourceType: "rest", ReceivedBytes: 150}}
	out := []telemetry.SourceTypeStatus{{SourceType: "a", SentBytes: 190}, {SourceType: "rest", SentBytes: 220}}
	Await(t, "the bytes in", func() bool { return slices.Equal(componentAt(base, "sources.in").SourceTypes, in) })
	Await(t, "the bytes out", func() bool { return slices.Equal(componentAt(base, "sinks.out").SourceTypes, out) })
	converse(t, base, []exchange{
		{"/metrics", "", nil, 200, `pipec_source_type_received_bytes_total{component="sources.in",source_type="a"} 120`},
		{"/metrics", "", nil, 200, `pipec_source_type_sent_bytes_total{component="sinks.out",source_type="rest"} 220`},
	})
}

func TestATapTakesSourcesAndScrubbedDeadLetters(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms", format: "json"}
sources: text: {driver: "file", path: "text", watch: "20ms", format: "lines", source_type: "plain"}
pipelines: a: [{from: "in"}, {drop: ["password"]}, {set: n: "int(n)"}, {to: "out"}]
pipelines: b: [{from: "text"}, {to: "lines"}]
dead_letters: to: "letters"
sinks: {for name in ["out", "lines", "letters"] {(name): {driver: "file", path: name}}}`)
	_, base := p.StartWithAdmin()
	source, text, letters := openTap(t, base+"/tap/sources.in"), openTap(t, base+"/tap/sources.text"), openTap(t, base+"/tap/dead_letters")
	const record = `{"n":"x","password":"hunter2"}`
	p.Append("in", record+"\npassword hunter2\n")
	p.Append("text", "a line\n")
	next := func(tap *bufio.Scanner) string {
		tap.Scan()
		return tap.Text()
	}
	Equal(t, []string{next(source), next(text)}, []string{`{"raw_withheld":true}`, `{"message":"a line"}`})
	tapped := []string{next(letters), next(letters)}
	Await(t, "the sinks", func() bool {
		return componentAt(base, "sinks.letters").Sent == 2 && componentAt(base, "sinks.lines").Sent == 1
	})
	Equal(t, tapped, p.Lines("letters"))
	if strings.Contains(Text(tapped), "hunter2") {
		t.Errorf("the tap shows %s", tapped)
	}
	Equal(t, p.Lines("lines"), []string{`{"message":"a line","source_type":"plain"}`})
	status := statusAt(base)
	if status.DeadLetterTotal != 2 || !slices.Contains(status.DeadLetterPlaces, "sinks.letters") {
		t.Errorf("%d letters are in %q", status.DeadLetterTotal, status.DeadLetterPlaces)
	}
}

func TestASourceTapHidesWhatDeadLettersHide(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: {for name in ["lines", "parsed", "hashed"] {(name): {driver: "file", path: name, watch: "20ms"}}}
sources: {lines: format: "lines", parsed: source_type: "app"}
parsers: app: steps: [{drop: ["token"]}]
pipelines: {
	lines: [{from: "lines"}, {redact: ["\\d{16}"], with: "[CARD]"}, {to: "out"}]
	parsed: [{from: "parsed"}, {drop: ["password"]}, {to: "out"}]
	hashed: [{from: "hashed"}, {set: size: "len(password)"}, {drop: ["password"]}, {to: "out"}]
}
dead_letters: to: "letters"
sinks: {for name in ["out", "letters"] {(name): {driver: "file", path: name}}}`)
	_, base := p.StartWithAdmin()
	for _, c := range []struct{ source, record, want string }{
		{"lines", "paid with 4111111111111111", `{"message":"paid with [CARD]"}`},
		{"parsed", `{"n":1,"token":"t","password":"hunter2"}`, `{"n":1}`},
		{"hashed", `{"password":"hunter2"}`, `{"raw_withheld":true}`},
	} {
		tap := openTap(t, base+"/tap/sources."+c.source)
		p.Append(c.source, c.record+"\n")
		tap.Scan()
		Equal(t, []string{tap.Text()}, []string{c.want})
	}
}
