package e2e_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/model"
	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// TestExamplesAsFolders requires an example's folder to give the same program as its file. The tests of
// cmd/pipec run `pipec test` on both, from several directories.
func TestExamplesAsFolders(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../examples/*/spec.cue")
	if len(paths) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			ofFile, err := emit.Program(Check(t, path))
			Must(t, err)
			ofFolder, err := emit.Program(Check(t, filepath.Dir(path)))
			Must(t, err)
			if !bytes.Equal(ofFolder, ofFile) {
				t.Error("the folder gives another program than the file")
			}
		})
	}
}

// TestExamplesRun runs the examples that need no variables: on their samples, or against the stand-ins.
func TestExamplesRun(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../examples/*/spec.cue")
	for _, path := range paths {
		spec := Check(t, path)
		source := spec.Sources[0]
		if source.Driver.Arrival == model.Push || model.Lookup(source.Config, "watch") != nil {
			continue
		}
		t.Run(spec.Name, func(t *testing.T) {
			t.Parallel()
			p := BuildFile(t, path)
			Must(t, os.CopyFS(p.Path("examples/"+spec.Name), os.DirFS(filepath.Dir(path))))
			if spec.Tables != nil { // a table's path starts at the working directory
				Must(t, os.CopyFS(p.Dir, os.DirFS(filepath.Dir(path))))
			}
			if source.Driver.Arrival == model.OnHost {
				run := p.Run(nil)
				run.Expect(0)
				if len(run.Lines()) == 0 {
					t.Error("it prints nothing")
				}
				return
			}
			servers, err := standin.StartFor(spec)
			Must(t, err)
			defer servers.Stop()
			p.Env = servers.Env
			var want []string
			for _, event := range spec.Tests[0].Expect[0].Events {
				want = append(want, event.JSON)
			}
			run := p.Start()
			Await(t, "the events", func() bool { return len(run.Lines()) >= len(want) })
			run.Stop()
			EqualUnordered(t, run.Lines(), want)
		})
	}
}
