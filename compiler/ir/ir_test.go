package ir

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Each spec in testdata is named after a pass. Its golden file has the first function before and after that pass.
func TestEachPassGivesItsGoldenFile(t *testing.T) {
	names := []string{"spans", "flatten"}
	for _, pass := range passes {
		names = append(names, pass.name)
	}
	for _, name := range names {
		path := filepath.Join("testdata", name)
		before, after := around(t, name, path+".cue")
		if before == after {
			t.Errorf("%s changes nothing in its own spec", name)
		}
		got := "before:\n" + before + "\nafter:\n" + after
		if *update {
			err := os.WriteFile(path+".golden", []byte(got), 0o600)
			if err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path + ".golden")
		if err != nil || got != string(want) {
			t.Errorf("%s gives this, which -update accepts (%v):\n%s", name, err, got)
		}
	}
}

func planOf(t *testing.T, path string) *plan.Plan {
	t.Helper()
	result, diags, err := check.Path(path, nil)
	if err != nil || diags.HasErrors() {
		t.Fatalf("%s: %v %v", path, err, diags)
	}
	return plan.New(result.Spec)
}

func around(t *testing.T, name, path string) (before, after string) {
	t.Helper()
	p := &printer{namer: newNamer()}
	build(planOf(t, path), func(pass string, f *Function) {
		switch {
		case after != "":
		case pass == name:
			after = p.block(f.Body, "  ")
		default:
			before = p.block(f.Body, "  ")
		}
	})
	return before, after
}

func TestPathsInABranchDoNotCrowdOutTheOthers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec.cue")
	err := os.WriteFile(path, []byte(`import "list"
sources: in: driver: "stdin"
pipelines: p: [{from: "in"}, {if: "rare", then: [{set: {for n in list.Range(0, 500, 1) {"x\(n)": "y\(n)"}}}]}, {set: a: "b"}, {to: "out"}]
sinks: out: driver: "stdout"`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	if got := pathsText(New(planOf(t, path)).Spans); got != ".rare .b .a" {
		t.Errorf("the spans are %s", got)
	}
}

type printer struct{ *namer }

func (p *printer) block(b Block, indent string) string {
	var text strings.Builder
	for _, s := range b {
		if _, isHeading := s.(*Heading); isHeading {
			continue
		}
		text.WriteString(indent + p.statement(s) + "\n")
		for i, inner := range blocksOf(s) {
			if i > 0 && len(*inner) > 0 {
				text.WriteString(indent + "else\n")
			}
			text.WriteString(p.block(*inner, indent+"  "))
		}
	}
	return text.String()
}

func (p *printer) statement(s Statement) string {
	words := []string{strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", s), "*ir."))}
	paths := func(paths ...model.Path) { words = append(words, pathsText(paths)) }
	switch s := s.(type) {
	case *Let:
		words = append(words, p.local(s.Local))
	case *Assign:
		words = append(words, p.local(s.Local))
	case *Pick:
		words = append(words, p.local(s.Local), s.Function)
		paths(s.Wanted...)
	case *Store:
		paths(s.Path)
	case *Remove:
		paths(s.Path)
	case *Switch:
		words = append(words, s.Keys...)
	case *Unroll:
		paths(s.Path)
	}
	for _, operand := range operandsOf(s) {
		words = append(words, p.operand(*operand))
	}
	return strings.Join(words, " ")
}
