package load

import (
	"slices"
	"testing"
	"testing/fstest"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"
)

func TestOnlyTheParsersThatASpecCanReachAreRead(t *testing.T) {
	library := fstest.MapFS{
		"ready/ocsf_a.cue":      {Data: []byte(`ocsf: a: steps: [_header]`)},
		"ready/ocsf_a_more.cue": {Data: []byte(`ocsf: a: format: "json"`)},
		"ready/ocsf_b.cue":      {Data: []byte(`ocsf: b: steps: []`)},
		"ready/ocsf_header.cue": {Data: []byte(`_header: {where: _test}`)},
		"ready/ocsf_tests.cue":  {Data: []byte(`_test: "true"`)},
	}
	onlyB := []string{"ready/ocsf_b.cue"}
	ofA := []string{"ready/ocsf_a.cue", "ready/ocsf_a_more.cue", "ready/ocsf_header.cue", "ready/ocsf_tests.cue"}
	all := slices.Sorted(slices.Values(slices.Concat(ofA, onlyB)))
	for body, want := range map[string][]string{
		`x: r.zeek.steps`:                     nil,
		`x: {r: ocsf: a: 1, y: r.ocsf.a}`:     nil,
		`x: r.ocsf.b`:                         onlyB,
		`x: (r.ocsf.b & {format: "a"}).steps`: onlyB,
		`x: [r.ocsf.a.steps]`:                 ofA,
		`x: r.ocsf.misspelt`:                  all,
		`for k, p in r.ocsf {(k): p}`:         all,
		`x: r.ocsf["b"]`:                      all,
		`x: r`:                                all,
	} {
		file, err := parser.ParseFile("spec.cue", `import r "`+readyPackage+`"`+"\n"+body)
		if err != nil {
			t.Fatal(err)
		}
		got, err := neededParserFiles(&build.Instance{Files: []*ast.File{file}}, library)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s needs %v (%v), want %v", body, got, err, want)
		}
	}
}
