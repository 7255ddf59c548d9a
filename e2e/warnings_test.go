package e2e_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// awaitWarning waits until a component's error or warnings have a text.
func awaitWarning(t *testing.T, base, name, text string) {
	t.Helper()
	Await(t, name+" to warn of "+text, func() bool {
		c := componentAt(base, name)
		return strings.Contains(c.Error+strings.Join(c.Warnings, "\n"), text)
	})
}

func awaitCalm(t *testing.T, base, name string) {
	t.Helper()
	Await(t, name+" to clear its alarms", func() bool {
		c := componentAt(base, name)
		return c.Name == name && c.Error == "" && c.Warnings == nil
	})
}

func TestWarningsComeAndGoWithTheirCauses(t *testing.T) {
	t.Parallel()
	r := startReceiver(t)
	p := Build(t, `sources: in: {driver: "file", path: "logs/*.log", watch: "20ms", format: "json"}
tables: names: {path: "names.csv", key: "k", reload: "20ms"}
topics: all: {}
pipelines: {
	a: [{from: "in"}, {set: {row: "lookup('names', 'x')"}}, {publish: "all"}]
	b: [{subscribe: "all", buffer: "disk"}, {to: "web"}]
	c: [{subscribe: "all"}, {to: "files"}]
}
sinks: web: {driver: "http", url: {env: "PEER"}}
sinks: files: {driver: "file", path: "out/{host}.log"}`)
	p.Env = []string{"PEER=" + r.url()}
	p.Append("names.csv", "k,v\nx,1\n")
	r.refuseWith(http.StatusServiceUnavailable)
	_, base := p.StartWithAdmin()

	awaitWarning(t, base, "sources.in", "the folder logs does not exist")
	Must(t, os.Mkdir(p.Path("logs"), 0o700))
	awaitCalm(t, base, "sources.in")

	p.Append("logs/a.log", strings.Repeat(`{"n":1}`+"\n", 20))
	awaitWarning(t, base, "sinks.files", "its last 20 events")
	p.Append("logs/a.log", `{"host":"a"}`+"\n")
	awaitCalm(t, base, "sinks.files")

	Must(t, os.Rename(p.Path("names.csv"), p.Path("away")))
	awaitWarning(t, base, "tables.names", "the old version stays in use")
	Must(t, os.Rename(p.Path("away"), p.Path("names.csv")))
	awaitCalm(t, base, "tables.names")

	awaitWarning(t, base, "buffers.b", "backlog")
	r.refuseWith(0)
	awaitCalm(t, base, "buffers.b")
}
