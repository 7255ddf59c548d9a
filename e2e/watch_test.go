package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func numbered(prefix string, count int) (lines []string) {
	for n := range count {
		lines = append(lines, fmt.Sprint(prefix, " ", n))
	}
	return lines
}

// following is a program that copies the lines of logs/*.log* to "out".
type following struct {
	*Program
	t    *testing.T
	want []string
}

func (f *following) write(name string, lines ...string) {
	f.Append("logs/"+name, Text(lines))
	f.want = append(f.want, lines...)
}

func (f *following) rename(from, to string) {
	Must(f.t, os.Rename(f.Path("logs/"+from), f.Path("logs/"+to)))
}

func (f *following) catchUp() { f.AwaitLines("out", len(f.want)) }

// once runs the program until it has caught up.
func (f *following) once() {
	run := f.Start()
	f.catchUp()
	run.Stop()
}

var followScenarios = map[string]func(f *following){
	"one event and then silence": func(f *following) {
		defer f.Start().Stop()
		f.write("a.log", "only")
		f.catchUp()
	},
	"a line written in two parts": func(f *following) {
		f.write("a.log", "first")
		f.Append("logs/a.log", "sec")
		f.once()
		defer f.Start().Stop()
		f.write("b.log", "other")
		f.catchUp()
		f.Append("logs/a.log", "ond\n")
		f.want = append(f.want, "second")
		f.catchUp()
	},
	"new content in the same inode, behind the same header": func(f *following) {
		header := numbered("header", 200)
		f.write("a.log", slices.Concat(header, numbered("old", 5))...)
		f.once()
		Must(f.t, os.Truncate(f.Path("logs/a.log"), 0))
		f.write("a.log", slices.Concat(header, numbered("new", 50))...)
		f.once()
	},
	"files with identical beginnings": func(f *following) {
		f.write("a.log", numbered("same", 300)...)
		f.once()
		f.write("b.log", numbered("same", 301)...)
		f.once()
	},
	"truncation that outgrows the old offset": func(f *following) {
		run := f.Start()
		f.write("a.log", numbered("old", 10)...)
		f.catchUp()
		f.want = append(f.want, numbered("new", 100)...)
		Must(f.t, os.WriteFile(f.Path("logs/a.log"), []byte(Text(numbered("new", 100))), 0o600))
		f.catchUp()
		run.Stop()
		run.Expect(0, "truncations=1")
	},
	"copytruncate while stopped": func(f *following) {
		f.write("a.log", numbered("read", 10)...)
		f.once()
		f.write("a.log", "unread")
		f.Append("logs/a.log.1", Text(f.Lines("logs/a.log")))
		Must(f.t, os.Truncate(f.Path("logs/a.log"), 0))
		f.write("a.log", "after")
		f.once()
	},
	"rename while stopped": func(f *following) {
		for _, rotated := range []string{"a.log.1", "a.old"} {
			f.write("a.log", "before "+rotated)
			f.once()
			f.write("a.log", "appended "+rotated)
			f.rename("a.log", rotated)
			f.write("a.log", "anew "+rotated)
			f.once()
		}
	},
	"rename while running, with a last line that has no end": func(f *following) {
		defer f.Start().Stop()
		f.write("a.log", "before")
		f.catchUp()
		f.rename("a.log", "gone")
		f.write("gone", "late")
		f.Append("logs/gone", "unterminated")
		f.write("a.log", "anew")
		f.want = append(f.want, "unterminated")
		f.catchUp()
	},
	"an archive that arrives in parts": func(f *following) {
		lines := numbered("packed", 50_000)
		packed := gzipped(strings.Join(lines, "\n"))
		f.Append("logs/a.log.gz", packed[:len(packed)/2])
		run := f.Start()
		f.AwaitLines("out", 1)
		run.Stop()
		f.Append("logs/a.log.gz", packed[len(packed)/2:])
		f.want = lines
		f.once()
		f.write("b.log", "plain")
		f.once()
	},
	"an archive that grows while it is read": func(f *following) {
		defer f.Start().Stop()
		f.want = numbered("packed", 200_000)
		packed := gzipped(strings.Join(f.want, "\n"))
		for part := range 4 {
			f.Append("logs/a.log.gz", packed[part*len(packed)/4:(part+1)*len(packed)/4])
			f.AwaitLines("out", part*50_000+10_000)
		}
		f.catchUp()
	},
	"a line over the limit": func(f *following) {
		f.Append("logs/a.log", strings.Repeat("x", 2<<20)+"\n")
		f.write("a.log", "next")
		f.once()
		expectDeadLetters(f.t, f.Lines(DeadLetters), []string{"limits.event_size"})
	},
	"a checkpoint that is cut short": func(f *following) {
		f.write("a.log", "again")
		f.once()
		Must(f.t, os.Truncate(f.Path("state/sources.in/files.positions"), 20))
		f.want = append(f.want, "again")
		f.once()
	},
}

func TestFollowedFilesGiveEachLineOnce(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: {driver: "file", path: "logs/*.log*", watch: "20ms", format: "lines"}
pipelines: a: [{parallel: [{from: "in"}], jobs: 2}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "message"}
limits: event_size: 1Ki`)
	for name, scenario := range followScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &following{Program: built.Fresh(t), t: t}
			scenario(f)
			EqualUnordered(t, f.Lines("out"), f.want)
		})
	}
}

func TestAZeekHeaderStillAppliesAfterARestart(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "conn.log", watch: "20ms", format: "zeek_tsv"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	for i, text := range []string{"#separator \\x09\n#path\tconn\n#fields\tid.p\tok\n#types\tport\tbool\n1\tT\n", "2\tF\nbad\n"} {
		p.Append("conn.log", text)
		run := p.Start()
		p.AwaitLines("out", i+1)
		run.Stop()
	}
	Equal(t, p.Lines("out"), []string{`{"_path":"conn","id":{"p":1},"ok":true}`, `{"_path":"conn","id":{"p":2},"ok":false}`})
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`"path":"conn.log","line":7`})
}

func TestKillsLoseNeitherFollowedLinesNorTheirSummary(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in*", watch: "20ms"}
pipelines: a: [{from: "in"}, {fork: [{to: "out"}]}, {summarize: {seen: "count()"}, by: ["n"], every: "100ms"}, {select: ["n"]}, {to: "summary"}]
sinks: {for name in ["out", "summary"] {(name): {driver: "file", path: name}}}`)
	const rounds, each = 15, 2000
	random := rand.New(rand.NewPCG(2, 2))
	for round := range rounds {
		p.Append("in", Text(Events(round*each, (round+1)*each)))
		run := p.Start()
		time.Sleep(time.Duration(random.IntN(350)) * time.Millisecond)
		run.Kill()
		if round%4 == 0 {
			Must(t, os.Rename(p.Path("in"), p.Path(fmt.Sprint("in.", round))))
		}
	}
	want := Events(0, rounds*each+1)
	p.Append("in", Text(want[len(want)-1:]))
	run := p.Start()
	// A kill can cut a line, which is then written again whole.
	whole := func(name string) []string {
		return slices.DeleteFunc(Distinct(p.Lines(name)), func(line string) bool { return !strings.HasSuffix(line, "}") })
	}
	Await(t, "every line", func() bool { return len(whole("out")) == len(want) && len(whole("summary")) >= len(want) })
	run.Stop()
	EqualUnordered(t, whole("out"), want)
	if groups := len(whole("summary")); groups != len(want) {
		t.Errorf("the summaries have %d of %d events", groups, len(want))
	}
}
