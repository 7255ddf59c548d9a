package emit_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"testing"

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
	if _, err = (&types.Config{Importer: imported()}).Check("main", files, []*ast.File{file}, nil); err != nil {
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
