package try

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/trial"
)

const threeSources = `
sources: hec: {driver: "splunk_hec", listen: "127.0.0.1:8088", anonymous: true}
sources: files: {driver: "file", path: "*.log"}
sources: web: {driver: "http", listen: "127.0.0.1:8080", anonymous: true}
sinks: out: driver: "stdout"
pipelines: {for name, _ in sources {(name): [{from: name}, {to: "out"}]}}`

func TestASampleGetsTheFieldsOfItsDriver(t *testing.T) {
	spec := programtest.Check(t, programtest.SpecFile(t, threeSources))
	type handed struct {
		transport   trial.Transport
		meta, label string
		isText      bool
	}
	for _, c := range []struct {
		sample Sample
		want   handed
	}{
		{Sample{Source: "files", Path: "a/b.log"}, handed{trial.Stream, `{"name":"b.log","path":"a/b.log"}`, "", false}},
		{Sample{Source: "files", Path: "b.log", Meta: []string{"path=/c/d=e"}}, handed{trial.Stream, `{"name":"d=e","path":"/c/d=e"}`, "", false}},
		{
			Sample{Source: "hec", Content: []byte("[10:00] up"), Meta: []string{"sourcetype=x", "time=1.5"}},
			handed{trial.Message, `{"peer":"127.0.0.1","source_type":"x","sourcetype":"x","time":1.5}`, "x", true},
		},
		{
			Sample{Source: "web", Path: "b.log", Content: []byte("\ufeff\r\n[ {}]"), Meta: []string{"headers.X-A.b=1"}},
			handed{trial.Message, `{"headers":{"x-a.b":"1"},"path":"/","peer":"127.0.0.1"}`, "", false},
		},
	} {
		sample, _, err := c.sample.forSource(spec)
		programtest.Must(t, err)
		got := handed{sample.Transport, sample.Meta, sample.Label, sample.IsText}
		if got != c.want {
			t.Errorf("%+v: got %+v, want %+v", c.sample, got, c.want)
		}
	}
}

func TestAFormatIsGuessedOnlyIfNothingStatesIt(t *testing.T) {
	spec := programtest.Check(t, programtest.SpecFile(t, threeSources+`
sources: csv: {driver: "http", listen: "127.0.0.1:8081", anonymous: true, format: "csv"}`))
	for _, c := range []struct {
		source, content, meta string
		isText, isGuessed     bool
	}{
		{"web", "{}", "headers.Content-Type=text/plain", true, false},
		{"web", "hello", "headers.content-type=application/json", false, false},
		{"web", "hello", "path=/", true, true},
		{"hec", "{}", "host=a", false, true},
		{"csv", "a,b", "path=/", true, false},
	} {
		sample, guess, err := Sample{Source: c.source, Content: []byte(c.content), Meta: []string{c.meta}}.forSource(spec)
		programtest.Must(t, err)
		if sample.IsText != c.isText || (guess != "") != c.isGuessed {
			t.Errorf("%+v: got %v and %q", c, sample.IsText, guess)
		}
	}
}

func TestAWrongFlagSaysHowToWriteIt(t *testing.T) {
	spec := programtest.Check(t, programtest.SpecFile(t, threeSources))
	for _, c := range []struct{ source, meta, want string }{
		{"file", "path=a", `did you mean "files"?`},
		{"hec", "host", "write it as host=VALUE"},
		{"hec", "hots=a", `did you mean "host"?`},
		{"files", "topic=a", "choose one of path, name"},
		{"hec", "time=noon", "time is a number"},
		{"hec", "time=null", "time is a number"},
		{"hec", "host.name=a", "write it as host=VALUE"},
		{"web", "headers=a", "write one as headers.NAME=VALUE"},
	} {
		_, _, err := Sample{Source: c.source, Meta: []string{c.meta}}.forSource(spec)
		if err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("--source %s --meta %s: got %v, want %s", c.source, c.meta, err, c.want)
		}
	}
}

func TestLaidOutJSONKeepsItsValueAtAnyWidth(t *testing.T) {
	const event = `{"a":{"b":[1,{"c":"x, \"y\": z"},[]],"d":{}},"":null,"日本":"` + "\u009b\u202e" + `","e":[true,false]}`
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	var want any
	programtest.Must(t, json.Unmarshal([]byte(event), &want))
	for width := range 120 {
		plain := Style{Width: width}.json(event, 0, 0)
		var got any
		err := json.Unmarshal([]byte(plain), &got)
		if err != nil || !reflect.DeepEqual(got, want) || strings.ContainsAny(plain, "\x1b\u009b\u202e") {
			t.Fatalf("width %d gives %q (%v)", width, plain, err)
		}
		coloured := Style{Width: width, IsColoured: true}.json(event, 0, 0)
		if coloured == plain || colours.ReplaceAllString(coloured, "") != plain {
			t.Fatalf("width %d gives %q in colour, and %q without", width, coloured, plain)
		}
	}
}

func TestALogCannotSteerTheTerminal(t *testing.T) {
	got := printable("a\x1b[2J\r\n\tb\x9b")
	want := `a\u001b[2J\u000d\n` + "\tb\ufffd"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
