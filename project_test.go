package pipec_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	cueload "cuelang.org/go/cue/load"
	"golang.org/x/mod/modfile"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/ocsf/cuetypes"
	"github.com/pipec-dev/pipec/compiler/reference"
	. "github.com/pipec-dev/pipec/internal/programtest"
)

var update = flag.Bool("update", false, "rewrite the generated files")

func requireCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(t, os.WriteFile(path, []byte(want), 0o666))
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is stale: run go generate", path)
	}
}

func examples(t *testing.T) []string {
	paths, _ := filepath.Glob("examples/*/spec.cue")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	return paths
}

// maxKeptLines leaves a program out of generated/ if it is too long for anyone to read.
const maxKeptLines = 5000

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for name, text := range reference.Pages() {
		requireCurrent(t, "docs/reference/"+name, text)
	}
	types, err := cuetypes.Files(ocsf.Load())
	Must(t, err)
	for name, text := range types {
		requireCurrent(t, "schema/ocsf/"+name, text)
	}
	for _, path := range examples(t) {
		source, err := emit.Program(Check(t, path))
		Must(t, err)
		if bytes.Count(source, []byte("\n")) > maxKeptLines {
			continue
		}
		requireCurrent(t, "generated/"+filepath.Base(filepath.Dir(path))+"/main.go", string(source))
	}
}

// The loader reads the schema by itself, so this shows that CUE's own tools agree with it.
func TestCUEAcceptsTheExamplesUnderTheSchema(t *testing.T) {
	context := cuecontext.New()
	load := func(path string) cue.Value {
		return context.BuildInstance(cueload.Instances([]string{"./" + path}, nil)[0])
	}
	spec := load("schema").LookupPath(cue.ParsePath("#Spec"))
	for _, path := range append(examples(t), "compiler/check/testdata/valid.cue") {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "schema/ready") {
			continue // it needs a CUE module
		}
		err := spec.Unify(load(path)).Validate(cue.Concrete(true))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if spec.Unify(context.CompileString(`sources: a: {driver: "file", path: "a", wacth: "1s"}`)).Validate() == nil {
		t.Error("an unknown key passes")
	}
}

// A replace would break go install.
func TestGoModHasNoReplace(t *testing.T) {
	content, err := os.ReadFile("go.mod")
	Must(t, err)
	file, err := modfile.Parse("go.mod", content, nil)
	Must(t, err)
	if len(file.Replace) > 0 {
		t.Errorf("go.mod replaces %s", file.Replace[0].Old.Path)
	}
}

// Drivers see the core through runtime/driver alone, so they cannot wait where the rules forbid it.
func TestDriversDoNotImportTheCore(t *testing.T) {
	const runtime = "github.com/pipec-dev/pipec/runtime/"
	listed, err := exec.Command("go", "list", "-deps", "./runtime/source/...", "./runtime/sink/...", "./runtime/trial").Output()
	Must(t, err)
	imported := Lines(string(listed))
	if !slices.Contains(imported, runtime+"driver") {
		t.Fatalf("the drivers import %v", imported)
	}
	for _, core := range []string{"flow", "intake", "delivery", "routing", "deadletter", "internal/batch"} {
		if slices.Contains(imported, runtime+core) {
			t.Errorf("a driver imports %s", core)
		}
	}
}
