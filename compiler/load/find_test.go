package load_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/pipec-dev/pipec/compiler/load"
)

func TestFindTellsSpecsFromLibraries(t *testing.T) {
	const whole = "sources: {}\npipelines: {}\nsinks: {}\n"
	tree := fstest.MapFS{}
	for path, text := range map[string]string{
		"broken/spec.cue":      "pipelines: [",
		"computed/spec.cue":    "for name in [] {pipelines: (name): []}",
		"embedded/spec.cue":    "#Base",
		"loose/a.cue":          whole,
		"loose/b.cue":          whole,
		"loose/c.cue":          "pipelines: [",
		"package/a.cue":        "package p\n" + whole,
		"package/b.cue":        "package p\n" + whole,
		"split/spec.cue":       whole,
		"split/tests.cue":      "tests: {}",
		"library/steps.cue":    "package lib\nparsers: {}\n#Base: pipelines: {}",
		"cue.mod/pkg/spec.cue": whole,
		".git/spec.cue":        whole,
	} {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	err := os.CopyFS(".", tree)
	if err != nil {
		t.Fatal(err)
	}
	specs, err := load.Find(".")
	var got []string
	for _, spec := range specs {
		got = append(got, spec.Path)
	}
	want := []string{"broken", "computed", "embedded", "loose/a.cue", "loose/b.cue", "loose/c.cue", "package", "split"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
