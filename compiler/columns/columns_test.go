package columns_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/columns"
	"github.com/pipec-dev/pipec/runtime/column"
)

func TestColumnsFollowTheCheckedType(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spec.cue")
	err := os.WriteFile(path, []byte(`
sources: in: driver: "stdin"
topics: typed: #event: {id: int, ratio?: number, tags: [...string], any: string | int, map: {...}, user?: {admin: bool, ...}, ...}
pipelines: a: [{from: "in"}, {publish: "typed"}]
pipelines: b: [{subscribe: "typed"}, {set: {at: "now()", gone: "null", pair: "{n: id}"}}, {to: "out"}]
sinks: out: driver: "stdout"`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	result, diags, err := check.Path(path, nil)
	if err != nil || diags.HasErrors() {
		t.Fatal(err, diags)
	}
	want := column.Column{Kind: column.Record, IsOpen: true, Fields: []column.Column{
		{Name: "any", Kind: column.Mixed},
		{Name: "at", Kind: column.Time},
		{Name: "id", Kind: column.Int},
		{Name: "map", Kind: column.Mixed},
		{Name: "pair", Kind: column.Record, Fields: []column.Column{{Name: "n", Kind: column.Int}}},
		{Name: "ratio", Kind: column.Float, IsOptional: true},
		{Name: "tags", Kind: column.List, Element: &column.Column{Kind: column.Text}},
		{Name: "user", Kind: column.Record, IsOptional: true, IsOpen: true, Fields: []column.Column{{Name: "admin", Kind: column.Bool}}},
	}}
	got := columns.Of(result.Sinks["out"])
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
