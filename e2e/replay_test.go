package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/admin"
)

// breakable is a step that fails unless the program's secret FIXED is 1, which gives this digest.
const breakable = `{set: fixed: "int(replace(hmac_sha256('a', secret('FIXED')), '` +
	`c6e693d0b35805080632bc2469e1154a8d1072a86557778c27a01329630f8917', '1'))"}`

func runFixedOrNot(p *Program, fixed, stdin string, flags ...string) *Process {
	run := p.Command(flags...)
	run.Env = append(run.Env, "FIXED="+fixed)
	run.Stdin = strings.NewReader(stdin)
	return run.Go()
}

func TestEveryFormatReplaysToTheEventThatItWouldHaveGiven(t *testing.T) {
	t.Parallel()
	p := Build(t, `
let inputs = {
	csv: {format: "csv"}, zeek: {format: "zeek_tsv"}, flows: {format: "vpc_flow"}, trail: {format: "cloudtrail"}
	w3c: {format: "w3c"}, cloudwatch: {format: "cloudwatch"}, winlog: {format: "winlog"}
	syslog: {format: "syslog", timezone: "Asia/Tokyo"}, latin: {format: "lines", encoding: "windows-1252"}, bytes: {format: "lines"}
}
for name, settings in inputs {
	sources: (name): settings & {driver: "file", path: name, source_type: "t"}
	pipelines: (name): [{from: name}, {set: raw: "$raw"}, {set: path: "$meta.path"}, {to: "out"}]
}
parsers: t: steps: [`+breakable+`]
sinks: out: {driver: "file", path: "out"}`)
	healthy := p.Fresh(t)
	for name, text := range map[string]string{
		"csv":        "\ufeffa;b\r\n1;\"two\r\nlines\"\r\n3;4\r\n",
		"zeek":       "#separator \\x09\n#path\tconn\n#fields\tid.p\tok\n#types\tport\tbool\n80\tT\n#fields\tn\n#types\tcount\n5\n",
		"flows":      "srcaddr bytes\n10.0.0.1 7\n",
		"trail":      `{"Records":[{"a":1},` + "\n" + `{"a": 2}]}`,
		"syslog":     "<13>Mar  1 10:00:00 host app: hello\n",
		"w3c":        "#Fields: a b\n1 -\n",
		"cloudwatch": `{"logGroup":"a","logEvents":[{"message":"1"},{"message":"2"}]}{"logGroup":"b","logEvents":[{"message":"3"}]}`,
		"winlog":     "<Events><Event>\n<System><EventID>1</EventID></System>\n</Event></Events>",
		"latin":      "caf\xe9\n",
		"bytes":      "a\xffb\n",
	} {
		p.Append(name, text)
		healthy.Append(name, text)
	}
	runFixedOrNot(healthy, "1", "").Expect(0)
	runFixedOrNot(p, "no", "").Expect(3)
	letters := p.Lines(DeadLetters)
	runFixedOrNot(p, "no", "", "--replay").Expect(3, "0 delivered, 15 failed again")
	Equal(t, p.Lines(DeadLetters), letters)
	runFixedOrNot(p, "1", "", "--replay").Expect(0, "15 delivered, 0 failed again")
	EqualUnordered(t, p.Lines("out"), healthy.Lines("out"))
	Equal(t, p.Lines(DeadLetters), nil)

	// A message without a year gets that of its letter.
	p = p.Fresh(t)
	p.Append(DeadLetters, `{"time":"2019-03-02T00:00:00Z","component":"sources.syslog","source_type":"t",`+
		`"raw":"<13>Mar  1 10:00:00 host app: hello","replay":{"at":"source"}}`+"\n")
	runFixedOrNot(p, "no", "", "--replay").Expect(3)
	runFixedOrNot(p, "1", "", "--replay").Expect(0)
	if out := Text(p.Lines("out")); !strings.Contains(out, "2019-03-01T01:00:00Z") {
		t.Errorf("the year or the zone is lost: %s", out)
	}
}

func TestALetterGoesBackOnlyToWhereItEntered(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "stdin", source_type: "t"}
topics: all: {}
pipelines: first: [{from: "in"}, {publish: "all"}]
pipelines: sibling: [{subscribe: "all"}, {select: ["id"]}, {to: "sibling"}]
pipelines: unique: [{subscribe: "all", buffer: "disk"}, {deduplicate: ["id"]}, {parallel: [`+breakable+`]}, {select: ["id"]}, {to: "unique"}]
pipelines: early: [{subscribe: "all"}, `+breakable+`, {deduplicate: ["id"]}, {select: ["id"]}, {to: "early"}]
pipelines: counts: [{subscribe: "all"}, {summarize: n: "count()"}, `+breakable+`, {to: "counts"}]
pipelines: parts: [{subscribe: "all"}, {where: "list != null"}, {unroll: "list"}, `+breakable+`, {select: ["list"]}, {to: "parts"}]
for name in ["sibling", "unique", "early", "counts", "parts"] {sinks: (name): {driver: "file", path: name}}`)
	runFixedOrNot(p, "no", `{"id":1,"list":["a","b"]} {"id":1} {"id":2}`).Expect(3)
	runFixedOrNot(p, "no", "", "--replay").Expect(3, "0 delivered, 7 failed again", "1 more letters")
	if letters := p.Lines(DeadLetters); len(letters) != 7 {
		t.Errorf("each record must stay once:\n%s", Text(letters))
	}
	runFixedOrNot(p, "1", "", "--replay").Expect(0)
	Equal(t, p.Lines("sibling"), []string{`{"id":1}`, `{"id":1}`, `{"id":2}`})
	EqualUnordered(t, p.Lines("unique"), []string{`{"id":1}`, `{"id":2}`})
	Equal(t, p.Lines("early"), []string{`{"id":1}`, `{"id":2}`})
	Equal(t, p.Lines("counts"), []string{`{"n":3,"fixed":1}`})
	Equal(t, p.Lines("parts"), []string{`{"list":"a"}`, `{"list":"b"}`})
}

func TestReplayLeavesWhatItCannotSendAndSaysWhy(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: driver: "stdin"
pipelines: now: [{from: "in"}, `+breakable+`, {drop: ["fixed", "secret"]}, {to: "out"}]
renamed: "pipelines.then": "pipelines.now"
limits: event_size: 1024
sinks: out: {driver: "file", path: "out"}
sinks: letters: {driver: "file", path: "letters"}
dead_letters: to: "letters"`)
	runFixedOrNot(p, "no", `{"secret":"`+strings.Repeat("x", 2000)+`"}`+"\n"+`["secret"]`+"\n").Expect(3)
	p.Append(DeadLetters, `{"time":"2026-03-02T08:00:01Z","component":"sources.in","reason":"old","raw":"{}"}`+"\nno letter\n")
	p.Append(DeadLetters, `{"component":"pipelines.gone","raw":"{}","replay":{"at":"pipeline"}}`+"\n")
	staying := p.Lines(DeadLetters)
	p.Append(DeadLetters, `{"component":"pipelines.then","raw":"{\"a\":1}","replay":{"at":"pipeline"}}`+"\r\n")
	runFixedOrNot(p, "1", "", "--replay").Expect(3,
		"1 delivered, 1 failed again, 4 left in place", "only a part", "earlier version", "no dead letter", "no such component")
	Equal(t, p.Lines("out"), []string{`{"a":1}`})
	Equal(t, p.Lines(DeadLetters), staying)
	if sent := p.Lines("letters"); len(sent) != 2 || strings.Contains(Text(sent), "secret") {
		t.Errorf("the sink must get each letter once, withheld:\n%s", Text(sent))
	}
}

func TestReplayLeavesALetterThatScrubbingHasMadeUnfit(t *testing.T) {
	t.Parallel()
	spec := func(port string) string {
		return strings.ReplaceAll(`
for name in ["parsed", "piped", "published", "cards", "repeats"] {sources: (name): {driver: "file", path: name}}
sources: parsed: source_type: "t"
let narrow = [{select: port: "int(PORT)"}]
parsers: t: steps: narrow
topics: all: {}
pipelines: {
	parsed: [{from: "parsed"}, {to: "out"}]
	piped: [{from: "piped"}, narrow, {to: "out"}]
	published: [{from: "published"}, {publish: "all"}]
	subscriber: [{subscribe: "all"}, narrow, {to: "out"}]
	cards: [{from: "cards"}, {set: n: "int(PORT)"}, {where: "card startsWith '4' or card == ''"}, {redact: ["[0-9]{16}"]}, {to: "out"}]
	repeats: [{from: "repeats"}, {set: n: "int(PORT)"}, {deduplicate: ["card"]}, {redact: ["[0-9]{16}"]}, {to: "out"}]
}
sinks: out: {driver: "file", path: "out"}`, "PORT", port)
	}
	broken := Build(t, spec("to.protocol"))
	for _, name := range []string{"parsed", "piped", "published", "cards", "repeats"} {
		broken.Append(name, `{"to":{"protocol":"tcp","port":"22"},"card":"4111111111111111"}`+"\n")
	}
	broken.Append("repeats", `{"to":{"protocol":"tcp","port":"23"},"card":"4222222222222222"}`+"\n")
	broken.Command().Go().Expect(3)

	mended := Build(t, spec("to.port"))
	mended.Append(DeadLetters, strings.Join(broken.Lines(DeadLetters), "\n")+"\n")
	mended.Command("--replay").Go().Expect(3, "1 delivered, 0 failed again, 5 left in place",
		`sources.parsed: the spec now needs the field "to.port"`,
		`pipelines.piped: the spec now needs the field "to.port"`,
		`pipelines.subscriber: the spec now needs the field "to.port"`,
		"pipelines.cards: a step filtered it", "pipelines.repeats: a step filtered it", "1 of the delivered had been redacted")
	Equal(t, mended.Lines("out"), []string{`{"to":{"protocol":"tcp","port":"22"},"card":"[REDACTED]","n":22}`})

	mended.Command("--replay", "--state-dir", "mistyped").Go().Expect(1, "mistyped")
}

func TestReplaySurvivesKills(t *testing.T) {
	t.Parallel()
	const count = 60_000 // so many that most share letters
	p := Build(t, `sources: in: {driver: "stdin", source_type: "t"}
parsers: t: steps: [`+breakable+`]
pipelines: a: [{from: "in"}, {select: ["n"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	var events []string
	for n := range count {
		events = append(events, fmt.Sprintf(`{"n":%d}`, n))
	}
	runFixedOrNot(p, "no", Text(events)).Expect(3)
	size := func() int64 {
		info, err := os.Stat(p.Path("out"))
		Must(t, err)
		return info.Size()
	}
	for range 3 {
		before := size()
		run := runFixedOrNot(p, "1", "", "--replay")
		Await(t, "some progress", func() bool { return size() > before+20_000 || run.HasExited() })
		run.Kill()
	}
	runFixedOrNot(p, "1", "", "--replay").Expect(0)
	delivered := map[string]bool{}
	for _, line := range p.Lines("out") {
		delivered[line] = true
	}
	for _, event := range events {
		if !delivered[event] {
			t.Fatalf("%s is lost", event)
		}
	}
	Equal(t, p.Lines(DeadLetters), nil)
}

func TestReplayOfARunningProgram(t *testing.T) {
	t.Parallel()
	var isPicky, isDown atomic.Bool
	var mu sync.Mutex
	var received []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case isDown.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case isPicky.Load() && strings.Contains(string(body), "odd"):
			w.WriteHeader(http.StatusBadRequest)
		default:
			received = append(received, Lines(string(body))...)
		}
	}))
	defer server.Close()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "50ms"}
pipelines: a: [{from: "in"}, {set: added: 1}, {fork: [{to: "copy"}]}, {to: "out"}]
sinks: copy: {driver: "file", path: "copy"}
sinks: out: {driver: "http", url: "`+server.URL+`", body: "$raw"}`)
	isPicky.Store(true)
	p.Append("in", `{"a": "odd"}`+"\n"+`{"a": "fine"}`+"\n")
	run, _ := p.StartWithAdmin()
	p.AwaitLines(DeadLetters, 1)
	p.Run(nil, "--replay").Expect(1, "pipec replay --admin")
	run.Stop()

	isPicky.Store(false)
	isDown.Store(true)
	p.Run(nil, "--replay", "--drain-timeout", "300ms").Expect(1, "the other letters stay")

	run, base := p.StartWithAdmin()
	ask := func(method string, header http.Header, want int) *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), method, base+"/replay", nil)
		Must(t, err)
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		Must(t, err)
		if response.StatusCode != want {
			t.Fatalf("%s with %v gives %s, want %d", method, header, response.Status, want)
		}
		return response
	}
	asPipec := http.Header{admin.ReplayHeader: {"1"}}
	Must(t, ask(http.MethodGet, asPipec, http.StatusMethodNotAllowed).Body.Close())
	Must(t, ask(http.MethodPost, http.Header{}, http.StatusForbidden).Body.Close())
	Must(t, ask(http.MethodPost, http.Header{admin.ReplayHeader: {"1"}, "Origin": {base}}, http.StatusForbidden).Body.Close())
	first := ask(http.MethodPost, asPipec, http.StatusOK)
	defer first.Body.Close()
	Must(t, ask(http.MethodPost, asPipec, http.StatusConflict).Body.Close())
	isDown.Store(false)
	answer, err := io.ReadAll(first.Body)
	Must(t, err)
	if !strings.Contains(string(answer), `"delivered":1`) {
		t.Errorf("the answer is %s", answer)
	}
	Equal(t, p.Lines(DeadLetters), nil)
	p.Append("in", "oops\n")
	p.AwaitLines(DeadLetters, 1)
	run.Stop()
	mu.Lock()
	defer mu.Unlock()
	Equal(t, received, []string{`{"a": "fine"}`, `{"a": "odd"}`})
	Equal(t, p.Lines("copy"), []string{`{"a":"odd","added":1}`, `{"a":"fine","added":1}`})
}

func TestReplayLeavesTheWindowsOfALiveInputOpen(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "50ms"}
pipelines: a: [{from: "in"}, `+breakable+`, {summarize: n: "count()", every: "87600h"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("in", "{}\n")
	run := runFixedOrNot(p, "no", "")
	p.AwaitLines(DeadLetters, 1)
	run.Stop()
	runFixedOrNot(p, "1", "", "--replay").Expect(0, "1 delivered")
	Equal(t, p.Lines("out"), nil)
	windows, err := filepath.Glob(p.Path("state/pipelines.a/*.windows"))
	if err != nil || len(windows) == 0 {
		t.Errorf("no window is saved (%v)", err)
	}
}
