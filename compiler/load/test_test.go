package load_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/compiler/load"
	"github.com/pipec-dev/pipec/compiler/model"
)

// openPaths names the records and lists that end in `...`.
func openPaths(path string, e model.Expected) (paths []string) {
	if e.IsOpen {
		paths = append(paths, path)
	}
	for _, part := range e.Parts {
		paths = append(paths, openPaths(path+"/"+part.Key, part)...)
	}
	return paths
}

func TestAnEllipsisOpensJustTheStructOrListThatItEnds(t *testing.T) {
	const shared = `
_some: {a: 1, ...}
pipelines: a: [{from: "in"}, {to: "out"}]
#Ordinary: {a: [...string]}
`
	for written, want := range map[string][]string{
		`[{a: b: 1}]`:                         nil,
		`[{a: b: 1, ...}]`:                    {"out/0"},
		`[{a: {b: 1, ...}}]`:                  {"out/0/a"},
		`[{...}, {}]`:                         {"out/0"},
		`[{a: [{b: 1, ...}], c: [1, ...]}]`:   {"out/0/a/0", "out/0/c"},
		`[{a: 1}, ...]`:                       {"out"},
		`[[1], [2, ...]]`:                     {"out/1"},
		`[_some & {b: 2}]`:                    {"out/0"},
		`[{_some, b: 2}]`:                     {"out/0"},
		`[for n in [1, 2] {a: n, ...}]`:       {"out/0", "out/1"},
		`[#Ordinary & {a: []}]`:               nil,
		`[{[string]: int, a: 1}]`:             nil,
		`[...{a: 1}] & [{b: 2}]`:              nil,
		`[{a: *{b: 1, ...} | null, "_c": 1}]`: {"out/0/a"},
	} {
		path := filepath.Join(t.TempDir(), "spec.cue")
		err := os.WriteFile(path, []byte(shared+"tests: t: {input: [], expect: out: "+written+"}"), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		spec, diags, err := load.Spec(path, nil)
		if err != nil || diags.HasErrors() {
			t.Fatalf("%s: %v %v", written, err, diags)
		}
		expectation := spec.Tests[0].Expect[0]
		got := openPaths("out", model.Expected{Parts: expectation.Events, IsOpen: expectation.AllowsOthers})
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q are open, want %q", written, got, want)
		}
	}
}
