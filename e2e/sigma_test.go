package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// sigmaRule gives a YAML document whose one selection is a flow mapping.
func sigmaRule(title, level, selection string) string {
	return fmt.Sprintf("---\ntitle: %q\nauthor: Tests\nlevel: %s\nlogsource: {product: linux}\ndetection: {selection: %s, condition: selection}\n",
		title, level, selection)
}

// buildWithRules builds a spec that has the file rules.yml beside it.
func buildWithRules(t *testing.T, spec string, rules ...string) *Program {
	t.Helper()
	path := SpecFile(t, spec)
	Must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "rules.yml"), []byte(strings.Join(rules, "")), 0o600))
	return BuildFile(t, path)
}

func TestEachSigmaMatchIsAnEventWithItsRuleAndSourceType(t *testing.T) {
	t.Parallel()
	p := buildWithRules(t, `sources: in: {driver: "stdin", source_type: "app"}
parsers: app: {}
pipelines: main: [
	{from: "in"},
	{let: n: "n"},
	{if: "n != 3", then: [{sigma: ["rules.yml"], fields: User: "trim(who)"}, {drop: ["event.pw"]}]},
	{set: n: "$n"},
	{to: "out"},
]
sinks: out: driver: "stdout"`,
		sigmaRule("a `\"shell\"`", "high", "{proc.exe|endswith: /sh}"), sigmaRule("root", "low", "{User: root}"))
	run := p.Run(strings.NewReader(Text([]string{
		`{"n":1,"proc":[{"exe":"/bin/ls"},{"exe":"/bin/SH"}],"who":" root ","pw":"x"}`, `{"n":2,"User":"root"}`, `{"n":3}`,
	})))
	run.Expect(0)
	const rest = `"author":"Tests","tags":[]},"event":{"n":1,"proc":[{"exe":"/bin/ls"},{"exe":"/bin/SH"}],"who":" root ","source_type":"app"},"source_type":"app","n":1}`
	Equal(t, run.Lines(), []string{
		`{"rule":{"id":null,"title":"a ` + "`\\\"shell\\\"`" + `","level":"high",` + rest,
		`{"rule":{"id":null,"title":"root","level":"low",` + rest,
		`{"n":3,"source_type":"app"}`,
	})
}

func TestSigmaRulesReadMoreFieldsThanHaveSpans(t *testing.T) {
	t.Parallel()
	var rules []string
	for i := range 400 {
		rules = append(rules, sigmaRule(fmt.Sprint("r", i), "low", fmt.Sprintf("{a.f%d: x}", i)))
	}
	p := buildWithRules(t, `sources: in: {driver: "stdin", format: "lines"}
pipelines: main: [{from: "in"}, {replace: "parse_json(message)"}, {sigma: ["rules.yml"]}, {select: ["rule.title"]}, {to: "out"}]
sinks: out: driver: "stdout"`, rules...)
	run := p.Run(strings.NewReader(Text([]string{`{"a":{"f399":"x","f1":"y"}}`, `{}`, `{"a.f7":"X"}`})))
	run.Expect(0)
	Equal(t, run.Lines(), []string{`{"rule":{"title":"r399"}}`, `{"rule":{"title":"r7"}}`})
}

func TestALetterBehindSigmaIsWithheldIfALaterStepHidesAField(t *testing.T) {
	t.Parallel()
	p := buildWithRules(t, `sources: in: driver: "stdin"
pipelines: main: [{from: "in"}, {sigma: ["rules.yml"]}, {set: n: "int(event.n)"}, {drop: ["event.pw"]}, {to: "out"}]
sinks: {out: driver: "stdout", letters: {driver: "file", path: "letters"}}
dead_letters: to: "letters"`, sigmaRule("root", "low", "{User: root}"))
	const record = `{"User":"root","n":"x","pw":"secret"}`
	p.Run(strings.NewReader(record)).Expect(3)
	Equal(t, lettersIn(t, p, "letters"), []string{"pipelines.main [] withheld"})
	Equal(t, lettersIn(t, p, "state/dead-letters.ndjson"), []string{"pipelines.main [] " + record})
}

func TestSigmaMatchesAreCountedOnceAcrossAKill(t *testing.T) {
	t.Parallel()
	p := buildWithRules(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: main: [
	{from: "in"},
	{sigma: ["rules.yml"]},
	{fork: [{to: "seen"}]},
	{summarize: n: "count()", by: ["rule.title"], every: "1m", time: "event.t", lateness: "1s"},
	{select: {title: "rule.title", n: "n"}},
	{to: "out"},
]
sinks: {out: {driver: "file", path: "out"}, seen: {driver: "file", path: "seen"}}`,
		sigmaRule("root", "low", "{User: root}"), sigmaRule("shell", "high", "{exe: sh}"), sigmaRule("idle", "high", "{exe: ls}"))
	const both = `{"t":1,"User":"root","exe":"sh"}` + "\n"
	p.Append("in", strings.Repeat(both, 50))
	run, admin := p.StartWithAdmin()
	p.AwaitLines("seen", 100)

	response, err := http.Get(admin + "/metrics")
	Must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	Must(t, err)
	const series = `pipec_sigma_matches_total{component="pipelines.main",level="high",rule="shell"} 50`
	if !strings.Contains(string(metrics), series) || strings.Contains(string(metrics), `rule="idle"`) {
		t.Errorf("only the rules that have matched should have a series:\n%s", metrics)
	}

	run.Kill()
	p.Append("in", strings.Repeat(both, 20)+`{"t":600,"User":"root"}`+"\n")
	run = p.Start()
	p.AwaitLines("out", 2)
	run.Stop()
	EqualUnordered(t, p.Lines("out")[:2], []string{`{"title":"root","n":70}`, `{"title":"shell","n":70}`})
}

func TestWindowsRulesSeeWrappedEventsAndWarnOfThoseWithoutAChannel(t *testing.T) {
	t.Parallel()
	p := buildWithRules(t, `sources: in: driver: "stdin"
pipelines: main: [{from: "in"}, {sigma: ["rules.yml"]}, {select: n: "event.n"}, {to: "out"}]
sinks: out: driver: "stdout"`,
		"title: T\nlogsource: {product: windows, category: process_creation}\ndetection: {s: {Image: a.exe}, condition: s}\n")
	run := p.Run(strings.NewReader(Text([]string{
		`{"n":1,"winlog":{"channel":"Security","event_id":"4688","event_data":{"NewProcessName":"a.exe"}}}`,
		`{"n":2,"Event":{"System":{"Channel":"Security","EventID":4688},"EventData":{"Image":"a.exe"}}}`,
		`{"n":3,"Event":{"System":{"Channel":"Security","EventID":{"#text":4688}},"EventData":{"Image":"a.exe"}}}`,
		`{"n":4,"winlog":{"channel":"System","event_id":4688,"event_data":{"Image":"a.exe"}}}`,
		`{"n":5,"Image":"a.exe"}`, `{"n":6,"Image":"a.exe"}`,
	})))
	run.Expect(0)
	Equal(t, run.Lines(), []string{`{"n":1}`, `{"n":2}`, `{"n":3}`})
	for _, want := range []string{"skip an event without Channel", "sigma_events_without_channel=2", "sigma_matches=3"} {
		if strings.Count(run.Log(), want) != 1 {
			t.Errorf("the log should have %q once:\n%s", want, run.Log())
		}
	}
}

func TestAnAlertBeyondTheLimitsPassesADiskBuffer(t *testing.T) {
	t.Parallel()
	p := buildWithRules(t, `limits: {event_size: 1Ki, depth: 3}
sources: in: driver: "stdin"
pipelines: main: [{from: "in"}, {sigma: ["rules.yml"]}, {publish: "alerts"}]
topics: alerts: {}
pipelines: send: [{subscribe: "alerts", buffer: "disk"}, {where: "event.a.b.c == 1"}, {to: "out"}]
sinks: out: driver: "stdout"`, sigmaRule("root", "low", "{User: root}"))
	record := `{"User":"root","a":{"b":{"c":1}},"pad":"` + strings.Repeat("x", 980) + `"}`
	run := p.Run(strings.NewReader(record))
	run.Expect(0)
	if len(run.Lines()) != 1 || !strings.Contains(run.Lines()[0], record) {
		t.Errorf("got %q", run.Lines())
	}
}
