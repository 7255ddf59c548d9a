package e2e_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestStartingAtTheEndKeepsHeadersAndLaterFiles(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "logs/**", exclude: ["*.tmp", "logs/private/**"], watch: "20ms", start: "end", format: "csv"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Append("logs/a.csv", "n,name\n"+strings.Repeat("0,old\n", 200_000)+"1,ha")
	p.Append("logs/b.csv.gz", gzipped("n,name\n0,packed\n"))
	p.Append("logs/wide.csv", "\xff\xfea\x00,\x00b\x00\n\x000\x00,\x000\x00\n\x00")
	run := p.Start()
	Await(t, "the first look", func() bool { return len(p.Lines("state/sources.in/files.positions")) > 0 })
	run.Kill()

	p.Append("logs/a.csv", "lf\n2,new\n")
	p.Append("logs/wide.csv", "3\x00,\x00w\x00\n\x00")
	p.Append("logs/private/c.csv", "n,name\n0,secret\n")
	p.Append("logs/deep/c.tmp", "n,name\n0,scratch\n")
	p.Append("logs/deep/c.csv", "n,name\n4,later\n")
	run = p.Start()
	p.AwaitLines("out", 4)
	run.Stop()
	EqualUnordered(t, p.Lines("out"), []string{`{"n":"1","name":"half"}`, `{"n":"2","name":"new"}`, `{"a":"3","b":"w"}`, `{"n":"4","name":"later"}`})
}

func TestStartingAtTheEndSendsNoOldLineThatWasHeld(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "logs/*.log", watch: "20ms", start: "end", format: "lines", multiline: {continues: "^ ", timeout: "1h"}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "message"}`)
	p.Append("logs/half.log", "old\nerror\n at one\nha")
	p.Append("logs/whole.log", "old\nerror\n at one\n")
	run := p.Start()
	Await(t, "the first look", func() bool { return len(p.Lines("state/sources.in/files.positions")) > 0 })
	p.Append("logs/half.log", "lf\nheld\n")
	p.Append("logs/whole.log", "new\nheld\n")
	Await(t, "the new lines", func() bool { return slices.Contains(p.Lines("out"), "half") && slices.Contains(p.Lines("out"), "new") })
	run.Stop()
	EqualUnordered(t, p.Lines("out"), []string{"half", "new"})
}

func TestAFollowedFilesRecordsAreJoined(t *testing.T) {
	t.Parallel()
	spec := func(watch, timeout string) string {
		return `sources: in: {driver: "file", path: "logs/*.log", watch: "` + watch + `", format: "lines", multiline: {continues: "^ ", timeout: "` + timeout + `"}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "replace(message, '\\n', '|')"}`
	}
	patient, prompt := Build(t, spec("20ms", "1h")), Build(t, spec("1h", "300ms"))

	t.Run("a kill in the middle of a trace", func(t *testing.T) {
		p := patient.Fresh(t)
		p.Append("logs/a.log", "first\nerror\n at one\n")
		run := p.Start()
		p.AwaitLines("out", 1)
		run.Kill()
		p.Append("logs/a.log", " at two\nnext\n")
		defer p.Start().Stop()
		Await(t, "the trace", func() bool { return len(Distinct(p.Lines("out"))) == 2 })
		EqualUnordered(t, Distinct(p.Lines("out")), []string{"first", "error| at one| at two"})
	})

	t.Run("a trace across a rotation", func(t *testing.T) {
		p := patient.Fresh(t)
		p.Append("logs/a.log", "first\nerror\n at one\n")
		defer p.Start().Stop()
		p.AwaitLines("out", 1)
		Must(t, os.Rename(p.Path("logs/a.log"), p.Path("logs/a.log.1")))
		p.Append("logs/a.log", " at two\nnext\n")
		p.AwaitLines("out", 2)
		Equal(t, p.Lines("out"), []string{"first", "error| at one| at two"})
	})

	t.Run("quiet files, with no descriptors and no scan", func(t *testing.T) {
		p := prompt.Fresh(t)
		var want []string
		for _, name := range numbered("file", 200) {
			// So long a record is not kept in memory while it waits.
			long := strings.Repeat(" at", 3000)
			p.Append("logs/"+name+".log", name+"\n"+long+"\n")
			want = append(want, name+"|"+long)
		}
		run := p.Command()
		run.Args = append([]string{"sh", "-c", `ulimit -n 100 && exec "$@"`, "sh"}, run.Args...)
		run.Path = "/bin/sh"
		defer run.Go().Stop()
		p.AwaitLines("out", len(want))
		EqualUnordered(t, p.Lines("out"), want)
	})
}
