package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/function"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestTheManualsFunctionExamples(t *testing.T) {
	t.Parallel()
	var steps, want []string
	for _, f := range function.All() {
		if f.Gives != "" {
			steps = append(steps, fmt.Sprintf(`{fork: [{set: %q: %q}, {to: "out"}]}`, f.Name, f.Example))
			want = append(want, fmt.Sprintf(`{%q:%s}`, f.Name, f.Gives))
		}
	}
	p := Build(t, `sources: in: driver: "stdin"
tables: sites: {path: "sites.csv", key: "network", match: "cidr"}
pipelines: a: [{from: "in"}, `+strings.Join(steps, ",\n")+`, {to: "out"}]
sinks: out: driver: "stdout"`)
	p.Env = []string{"KEY=key"}
	p.Append("sites.csv", "network,site\n0.0.0.0/0,outside\n10.0.0.0/8,campus\n")
	run := p.Run(strings.NewReader("{}"))
	run.Expect(0)
	EqualUnordered(t, run.Lines(), append(want, "{}"))
}

func TestATableIsReloadedAndABrokenOneIsNot(t *testing.T) {
	t.Parallel()
	p := Build(t, `sources: in: {driver: "file", path: "in", watch: "20ms"}
tables: owners: {path: "owners", key: "id", reload: "20ms"}
pipelines: a: [{from: "in"}, {set: owner: "lookup('owners', id).owner"}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Start().Expect(1, "owners")
	p.Append("owners", "\ufeffOwners;\r\nid;owner\r\n7;red\r\n")
	run := p.Start()
	for i, version := range []struct{ text, log, owner string }{
		{"", "rows=1", "red"},
		{"{\"id\":7,\"owner\":\"blue\"}\n{\"id\":8}", "rows=2", "blue"},
		{"name,owner\n7,green\n", "the old version stays in use", "blue"},
	} {
		if i > 0 {
			p.Append("next", version.text)
			Must(t, os.Rename(p.Path("next"), filepath.Join(p.Dir, "owners")))
		}
		run.AwaitLog(version.log)
		p.Append("in", "{\"id\":7}\n")
		p.AwaitLines("out", i+1)
		Equal(t, p.Lines("out")[i:], []string{`{"id":7,"owner":"` + version.owner + `"}`})
	}
}
