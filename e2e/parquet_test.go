package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// restOf gives the column _rest of a Parquet file, which is the whole of each event that has no type.
func restOf(t *testing.T, content string) (events []string) {
	t.Helper()
	type row struct {
		Rest string `parquet:"_rest,optional"`
	}
	rows, err := parquet.Read[row](strings.NewReader(content), int64(len(content)))
	Must(t, err)
	for _, r := range rows {
		events = append(events, r.Rest)
	}
	return events
}

func parquetBucket(t *testing.T) downstream {
	aws, env := startAWS(t)
	received := func() (events []string) {
		contents, err := aws.Contents()
		Must(t, err)
		for _, content := range contents {
			events = append(events, restOf(t, content)...)
		}
		return events
	}
	return downstream{
		sink: `{driver: "aws_s3", bucket: "logs", format: "parquet", endpoint: {env: "PEER"}, max_wait: "50ms"}`,
		env:  env, outage: aws.Listener, received: received,
	}
}

// stagingSpec sends a followed file to a sink.
func stagingSpec(sink string) string {
	return `sources: in: {driver: "file", path: "in", watch: "20ms"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: ` + sink
}

// awaitStaged waits until a program has staged some events, in files with an ending.
func awaitStaged(t *testing.T, p *Program, ending string, count int) {
	t.Helper()
	Await(t, "the staged events", func() bool {
		paths, _ := filepath.Glob(p.Path("state/sinks.out/*" + ending))
		lines := 0
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			lines += strings.Count(string(content), "\n") - 1
		}
		return lines >= count
	})
}

func awaitSent(t *testing.T, p *Program) {
	t.Helper()
	Await(t, "an empty stage", func() bool {
		paths, _ := filepath.Glob(p.Path("state/sinks.out/*Z-*"))
		return len(paths) == 0
	})
}

func TestParquetFolder(t *testing.T) {
	t.Parallel()
	built := Build(t, stagingSpec(`{driver: "parquet", path: "lake/{kind}", max_wait: "1h"}`))
	written := func(p *Program) (events []string) {
		paths, _ := filepath.Glob(p.Path("lake/*/*"))
		for _, path := range paths {
			content, err := os.ReadFile(path)
			Must(t, err)
			events = append(events, restOf(t, string(content))...)
		}
		return events
	}
	events := Events(0, 3000)

	t.Run("staged events survive kill -9, and a half-written file is replaced", func(t *testing.T) {
		p := built.Fresh(t)
		p.Append("in", Text(events))
		run := p.Start()
		awaitStaged(t, p, ".rows", len(events))
		run.Kill()
		Equal(t, written(p), nil)
		Must(t, os.Remove(p.Path("in")))
		staged, _ := filepath.Glob(p.Path("state/sinks.out/*.rows"))
		label, _, _ := strings.Cut(p.Lines(strings.TrimPrefix(staged[0], p.Dir))[0], `.parquet"`)
		_, key, _ := strings.Cut(label, `"key":"`)
		folder, name := filepath.Split(key)
		p.Append(folder+"."+name+".tmp", "PAR1 and no more")
		run = p.Start()
		awaitSent(t, p)
		run.Stop()
		EqualUnordered(t, written(p), events)
	})

	t.Run("a bad name is a dead letter, and a bad folder is tried again", func(t *testing.T) {
		p := built.Fresh(t)
		good := []string{`{"kind":"../a"}`, `{"kind":"b"}`}
		p.Append("in", Text(append([]string{`{"n":1}`, fmt.Sprintf(`{"kind":%q}`, strings.Repeat("x", 300))}, good...)))
		run := p.Start()
		awaitStaged(t, p, ".rows", len(good))
		p.AwaitLines(DeadLetters, 2)
		run.Kill()
		Must(t, os.Remove(p.Path("in")))
		Must(t, os.Remove(p.Path("lake/b")))
		p.Append("lake/b", "a file in the way")
		run = p.Start()
		run.AwaitLog("the object is staged as")
		Must(t, os.Remove(p.Path("lake/b")))
		run.Stop()
		EqualUnordered(t, written(p), good)
	})
}

func TestStagedObjectsOutliveAChangeOfFormat(t *testing.T) {
	t.Parallel()
	const sink = `{driver: "aws_s3", bucket: "logs", endpoint: {env: "PEER"}, max_wait: "1h", format: %q}`
	ndjson := Build(t, stagingSpec(fmt.Sprintf(sink, "ndjson")))
	columnar := Build(t, stagingSpec(fmt.Sprintf(sink, "parquet")))
	events := Events(0, 100)
	for _, programs := range [][2]*Program{{ndjson, columnar}, {columnar, ndjson}} {
		aws, env := startAWS(t)
		before, after := programs[0].Fresh(t), programs[1].Fresh(t)
		before.Env, after.Env = env, env
		before.Append("in", Text(events))
		run := before.Start()
		awaitStaged(t, before, ".staged", len(events))
		run.Kill()
		Must(t, os.Rename(before.Path("state"), after.Path("state")))
		run = after.Start()
		awaitSent(t, after)
		run.Stop()
		contents, err := aws.Contents()
		Must(t, err)
		var received []string
		for key, content := range contents {
			if !strings.HasSuffix(key, ".ndjson.gz") {
				t.Errorf("the key is %s", key)
			}
			received = append(received, Lines(unpacked(strings.NewReader(content)))...)
		}
		Equal(t, received, events)
	}
}
