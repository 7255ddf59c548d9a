package emit_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"testing"

	"cuelang.org/go/cue/literal"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/explain"
	"github.com/pipec-dev/pipec/compiler/graph"
	"github.com/pipec-dev/pipec/internal/specgen"
)

var seeds = flag.Uint64("seeds", 200, "how many specs to generate")

// compile runs every phase, and reports whether the spec was accepted.
func compile(t *testing.T, path, text string) bool {
	t.Helper()
	defer func() {
		if problem := recover(); problem != nil {
			t.Errorf("panic on:\n%s", text)
			panic(problem)
		}
	}()
	must := func(err error) {
		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
	}
	must(os.WriteFile(path, []byte(text), 0o600))
	result, diags, _ := check.Path(path, nil)
	spec := result.Spec
	if spec == nil || diags.HasErrors() {
		must(diags.WriteText(io.Discard, true))
		return false
	}
	_, err := explain.Spec(spec, result, "")
	must(err)
	graph.New(spec).SVG()
	source, err := emit.Program(spec)
	must(err)
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "main.go", source, 0)
	must(err)
	_, err = (&types.Config{Importer: imported()}).Check("main", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatalf("%v in:\n%s\n%s", err, text, source)
	}
	return true
}

func TestAcceptedSpecsTypeCheckAndNoMutationPanics(t *testing.T) {
	path, accepted := filepath.Join(t.TempDir(), "spec.cue"), uint64(0)
	for seed := range *seeds {
		g := specgen.New(seed)
		spec := g.Spec()
		if compile(t, path, spec) {
			accepted++
		}
		for range 8 {
			compile(t, path, g.Mutate(spec))
		}
	}
	if accepted < *seeds/3 {
		t.Errorf("only %d of %d specs were accepted", accepted, *seeds)
	}
}

func FuzzAnyTextInASpecIsRefusedOrGivesGoThatTypeChecks(f *testing.F) {
	places := []string{
		`{where: %s}`, `{set: x: %s}`, `{summarize: x: %s}`, `{drop: [%s]}`, `{set: (%s): "a"}`, `{redact: [%s]}`, `{fork: [{publish: %s, otherwise: "t"}]}`,
	}
	for i, text := range []string{
		"a.b[0] == 'x' and any(c, # in [1, 2.5]) or d matches `^x`", "lower(a ?? $raw)[1:] + string({k: -n % 2})", "count_distinct(int(a))",
		`a["x.y"][*].z`, "this['a b'].c", `(?i)x\d+`, "{upper(a)}{{",
	} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, place uint8, text string) {
		step := fmt.Sprintf(places[int(place)%len(places)], literal.String.Quote(text))
		compile(t, filepath.Join(t.TempDir(), "spec.cue"), `sources: in: driver: "stdin"
topics: t: {}
pipelines: {a: [{from: "in"}, `+step+`, {publish: "t"}], b: [{subscribe: "t"}, {to: "out"}]}
sinks: out: driver: "stdout"`)
	})
}
