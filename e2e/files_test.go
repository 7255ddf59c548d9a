package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestEverydayVariantsOfAFileReadAlike(t *testing.T) {
	t.Parallel()
	built, events := Build(t, `sources: in: {driver: "file", path: "in/**", format: "cloudtrail"}
pipelines: a: [{parallel: [{from: "in"}, {to: "out"}], jobs: 3}]
sinks: out: driver: "stdout"
limits: {event_size: 1Ki, depth: 8}`), Events(0, 10_000)
	text := Text(events)
	encoder, _ := zstd.NewWriter(nil)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, variant := range map[string]string{
		"CRLF and a byte-order mark":       "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"),
		"no last line end":                 strings.TrimSpace(text),
		"two gzip members":                 gzipped(text[:999]) + gzipped(text[999:]),
		"zstd":                             string(encoder.EncodeAll([]byte(text), nil)),
		"UTF-16":                           wide,
		"a pretty array":                   "[\n  " + strings.ReplaceAll(strings.Join(events, ",\n  "), `,"`, ",\n    \"") + "\n]",
		"records in a line over the limit": `{"Records":[` + strings.Join(events, ",") + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			p := built.Fresh(t)
			p.Append("in/a/b", variant)
			run := p.Run(nil)
			run.Expect(0)
			EqualUnordered(t, run.Lines(), events)
		})
	}

	t.Run("many files, none read twice", func(t *testing.T) {
		p := built.Fresh(t)
		for i := range 200 {
			p.Append(fmt.Sprint("in/", i), Text(events[i*50:(i+1)*50]))
		}
		EqualUnordered(t, p.Run(nil).Lines(), events)
	})

	t.Run("bytes that are not UTF-8", func(t *testing.T) {
		p := built.Fresh(t)
		p.Append("in/latin1", "{\"caf\xe9\":\"na\xefve \xf0\x9f\"}\n")
		Equal(t, p.Run(nil).Lines(), []string{"{\"caf\ufffd\":\"na\ufffdve \ufffd\ufffd\"}"})
	})

	t.Run("bad input", func(t *testing.T) {
		p, packed := built.Fresh(t), gzipped(events[0]+"\n")
		p.Append("in/cut.gz", packed[:len(packed)-6])
		p.Append("in/odd", Text([]string{events[1], `{"a":"` + strings.Repeat("x", 1<<20) + `"}`, `{"a":` + strings.Repeat("[", 20) + strings.Repeat("]", 20) + "}", events[2]}))
		run := p.Run(nil)
		run.Expect(3)
		EqualUnordered(t, run.Lines(), events[:3])
		expectDeadLetters(t, p.Lines(DeadLetters), []string{
			`truncated","origin":{"source":"sources.in","path":"in/cut.gz","line":2}`, "limits.event_size", `"path":"in/odd","line":3`,
		})
	})
}

const archiving = `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {to: "archive"}]
sinks: archive: {driver: "store", path: "archive", retention: "30d"}`

func TestTheStoreReplaysARangeExpiresAndSurvivesACut(t *testing.T) {
	t.Parallel()
	writer := Build(t, archiving)
	reader := Build(t, `sources: in: {driver: "store", path: {env: "STORE"}, since: {env: "SINCE", default: ""}, until: {env: "UNTIL", default: ""}}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: driver: "stdout"`)
	replay := func(bounds ...string) []string {
		reader.Env = append(bounds, "STORE="+writer.Path("archive"))
		run := reader.Run(nil)
		run.Expect(0)
		return run.Lines()
	}
	// archive writes events, and moves their file back in time.
	archive := func(events []string, daysAgo int) string {
		writer.Run(strings.NewReader(Text(events))).Expect(0)
		files, _ := filepath.Glob(writer.Path("archive/date=*/hour=*/*.zst"))
		folder := writer.Path(time.Now().UTC().AddDate(0, 0, -daysAgo).Format("archive/date=2006-01-02/hour=15"))
		path := filepath.Join(folder, filepath.Base(files[len(files)-1]))
		Must(t, os.MkdirAll(folder, 0o700))
		Must(t, os.Rename(files[len(files)-1], path))
		return path
	}
	archive(Events(0, 10), 10)
	cut := archive(Events(10, 20), 5)
	expired := archive(Events(20, 30), 40)
	Equal(t, replay(), append(Events(20, 30), Events(0, 20)...))
	Equal(t, replay("SINCE=7d"), Events(10, 20))
	Equal(t, replay("SINCE=20d", "UNTIL="+time.Now().AddDate(0, 0, -7).Format(time.DateOnly)), Events(0, 10))

	whole, err := os.ReadFile(cut)
	Must(t, err)
	Must(t, os.WriteFile(cut, append(whole, whole[:40]...), 0o600))
	archive(Events(30, 40), 1)
	_, err = os.Stat(filepath.Dir(filepath.Dir(expired)))
	if err == nil {
		t.Error("a day past the retention is still there")
	}
	Equal(t, replay(), append(Events(0, 20), Events(30, 40)...))
}
