package e2e_test

import (
	"io"
	"strings"
	"syscall"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestAQuietPipesLastRecordArrives(t *testing.T) {
	t.Parallel()
	p := Build(t, `
sources: in: {driver: "stdin", format: "lines", multiline: {start: "^[0-9]", timeout: "50ms"}}
pipelines: main: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	run, pipe := startOnPipe(t, p)
	write(t, pipe, "1 a\n b\n2 c\n d\nhalf")
	p.AwaitLines("out", 2)
	write(t, pipe, " a line\n")
	p.AwaitLines("out", 3)
	run.Stop()
	Equal(t, p.Lines("out"), []string{`{"message":"1 a\n b"}`, `{"message":"2 c\n d"}`, `{"message":"half a line"}`})
}

func TestAStopSendsThePipesOpenRecord(t *testing.T) {
	t.Parallel()
	p := Build(t, `
sources: in: {driver: "stdin", format: "lines", multiline: {stack_traces: true, timeout: "1h"}}
pipelines: main: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	run, pipe := startOnPipe(t, p)
	write(t, pipe, "first\njava.lang.Error\n\tat a.b\n")
	p.AwaitLines("out", 1)
	run.Signal(syscall.SIGTERM).Expect(0)
	Equal(t, p.Lines("out"), []string{`{"message":"first"}`, `{"message":"java.lang.Error\n\tat a.b"}`})
	Equal(t, p.Lines(DeadLetters), nil)
}

func startOnPipe(t *testing.T, p *Program) (*Process, io.Writer) {
	t.Helper()
	run := p.Command()
	pipe, err := run.StdinPipe()
	Must(t, err)
	return run.Go(), pipe
}

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	Must(t, err)
}

func TestJoinedRecordsAreRoutedByTheirMessageAndReplay(t *testing.T) {
	t.Parallel()
	p := Build(t, `
sources: pod: {driver: "file", path: "pod*", format: "container", multiline: "stack_traces", routing: {
	rules: [{match_field: ".message.level", match_value: "debug", source_type: null}]
	default: "app"
}}
sources: text: {driver: "file", path: "text", source_type: "text"}
parsers: app: steps: [`+breakable+`, {drop: ["fixed", "time"]}]
parsers: text: {format: "lines", multiline: continues: "^ ", steps: [`+breakable+`, {drop: ["fixed"]}]}
for name, _ in sources {pipelines: (name): [{from: name}, {redact: ["secret[0-9]"]}, {to: "out"}]}
sinks: out: {driver: "file", path: "out"}`)
	p.Append("pod-cri", strings.ReplaceAll(`T stderr F java.lang.Error: sec
T stdout F {"level":"debug"}
T stderr P `+"\t"+`at sec
T stderr F ret1
`, "T ", "2026-01-01T00:00:00Z "))
	p.Append("pod-docker", `{"log":"a secret2\n","stream":"stdout","time":"2026-01-01T00:00:00Z"}`)
	p.Append("text", "one\r\n two\r\n")
	runFixedOrNot(p, "no", "").Expect(3)
	letters := Text(p.Lines(DeadLetters))
	if strings.Contains(letters, "ret1") || strings.Contains(letters, "secret2") {
		t.Errorf("the letters show what is redacted:\n%s", letters)
	}
	runFixedOrNot(p, "1", "", "--replay").Expect(0, "3 delivered")
	EqualUnordered(t, p.Lines("out"), []string{
		`{"stream":"stderr","message":"java.lang.Error: sec\n\tat [REDACTED]","source_type":"app"}`,
		`{"stream":"stdout","message":"a [REDACTED]","source_type":"app"}`,
		`{"message":"one\n two","source_type":"text"}`,
	})
}
