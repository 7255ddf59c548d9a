package e2e_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestARecordIsJoinedAcrossARotation(t *testing.T) {
	t.Parallel()
	// No search for files comes by itself, so the waiting record must make the source notice the rotation.
	built := Build(t, `sources: in: {driver: "file", path: "logs/a.log", watch: "1h", format: "container", multiline: {continues: "^ ", timeout: "2s"}}
pipelines: a: [{from: "in"}, {set: message: "replace(message, '\\n', '|')"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "message"}`)
	cri := func(lines ...string) string {
		const stamp = "2026-01-01T00:00:00Z "
		return stamp + strings.Join(lines, "\n"+stamp) + "\n"
	}
	older := cri("stdout F first", "stdout F error", "stdout F  at one")
	newer := cri("stderr F other", "stdout P  at t", "stdout F wo", "stdout F next")
	want := []string{"first", "error| at one| at two", "other", "next"}

	t.Run("while the program runs", func(t *testing.T) {
		t.Parallel()
		p := built.Fresh(t)
		p.Append("logs/a.log", older)
		p.Append("logs/new", newer)
		run := p.Start()
		p.AwaitLines("out", 1)
		Must(t, os.Rename(p.Path("logs/a.log"), p.Path("logs/a.log.1")))
		Must(t, os.Rename(p.Path("logs/new"), p.Path("logs/a.log")))
		p.AwaitLines("out", len(want))
		run.Stop()
		Equal(t, p.Lines("out"), want)

		t.Log("the saved positions count each file's own bytes")
		p.Append("logs/a.log.1", cri("stdout F late"))
		p.Append("logs/a.log", cri("stdout F last"))
		run = p.Start()
		p.AwaitLines("out", len(want)+2)
		run.Stop()
		EqualUnordered(t, p.Lines("out")[len(want):], []string{"late", "last"})
	})

	t.Run("between two archives, after a kill", func(t *testing.T) {
		t.Parallel()
		p := built.Fresh(t)
		p.Append("logs/a.log", older)
		run := p.Start()
		p.AwaitLines("out", 1)
		run.Kill()
		p.Append("logs/a.log.2.gz", gzipped(older))
		p.Append("logs/a.log.1.gz", gzipped(newer))
		Must(t, os.Remove(p.Path("logs/a.log")))
		p.Append("logs/a.log", cri("stdout F last"))
		run = p.Start()
		Await(t, "every record", func() bool { return len(Distinct(p.Lines("out"))) > len(want) })
		run.Stop()
		EqualUnordered(t, Distinct(p.Lines("out")), append([]string{"last"}, want...))
	})
}

func TestAKillLosesNoPartOfARecordThatSpansARotation(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "a.log*", watch: "20ms", format: "lines", multiline: {continues: "^ ", timeout: "50ms"}}
pipelines: a: [{from: "in"}, {where: "message != 'unwanted'"}, {to: "out"}]
sinks: out: {driver: "http", url: {env: "SINK"}}`)
	sink := startReceiver(t)
	p.Env = []string{"SINK=" + sink.url()}
	p.Append("a.log", "unwanted\n")
	run := p.Start()
	Await(t, "the first look", func() bool { return len(p.Lines("state/sources.in/files.positions")) > 0 })
	run.Stop()

	// The new file has nothing of its own to deliver, so only the joined record can hold its position back.
	p.Append("a.log", "error\n")
	Must(t, os.Rename(p.Path("a.log"), p.Path("a.log.1")))
	p.Append("a.log", " at one\nunwanted\n")
	sink.refuseWith(http.StatusServiceUnavailable)
	run = p.Start()
	Await(t, "some tries", func() bool { return sink.seen() > 3 })
	run.Kill()

	sink.refuseWith(0)
	run = p.Start()
	Await(t, "the record", func() bool { return len(sink.received()) > 0 })
	run.Stop()
	Equal(t, sink.received(), []string{`{"message":"error\n at one"}`})
}
