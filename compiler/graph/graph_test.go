package graph_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/graph"
	"github.com/pipec-dev/pipec/internal/programtest"
)

const branching = `
sources: in: driver: "stdin"
topics: all: {}
pipelines: first: [{from: "in"}, {switch: "kind", cases: "a|\"b\"\n": [{to: "out"}]}, {publish: "all"}]
pipelines: second: [{subscribe: "all", buffer: "disk"}, {where: "n > 1"}, {to: "out"}]
sinks: out: driver: "stdout"
`

func TestTextDrawsATreeFromTheSource(t *testing.T) {
	g := graph.New(programtest.Check(t, programtest.SpecFile(t, branching)))
	const want = `source in (stdin)
└─ pipeline first (switch)
   ├─ a|"b" : sink out (stdout)
   └─ topic all
      └─ disk: pipeline second (where)
         └─ sink out (stdout)
`
	if g.Text() != want {
		t.Errorf("got\n%s", g.Text())
	}
}

func TestTheKeyOfACaseStaysTextInADiagram(t *testing.T) {
	g := graph.New(programtest.Check(t, programtest.SpecFile(t, branching)))
	for drawn, label := range map[string]string{g.Mermaid(): `-->|a#124;#34;b#34; |`, g.DOT(): `[label="a|\"b\" "]`, g.SVG(): `>a|&#34;b&#34; <`} {
		if !strings.Contains(drawn, label) {
			t.Errorf("%s is not in\n%s", label, drawn)
		}
	}
}
