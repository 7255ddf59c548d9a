package e2e_test

import (
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestTheBacklogOfSeveralWatchedFilesClosesWindowsWithoutFurtherEvents(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "logs/*", watch: "20ms"}
pipelines: main: [{from: "in"}, {summarize: n: "count()", every: "1m", time: "t", lateness: "10m"}, {select: ["n"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	for _, name := range []string{"a", "b", "c"} {
		p.Append("logs/"+name, Text([]string{`{"t":1}`, `{"t":2}`, `{"t":900}`}))
	}
	run := p.Start()
	p.AwaitLines("out", 1)
	run.Stop()
	Equal(t, p.Lines("out"), []string{`{"n":6}`})
}
