package detect

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestFieldsAreFoundAlikeWithAndWithoutSpans(t *testing.T) {
	fields := [][]scan.Path{
		{{"a.b.c"}, {"a", "b", "c"}},
		{{"x"}, {"Data", "x"}},
		{{"y"}, {"Data", "x"}},
	}
	cases := map[string][]string{
		`{}`:                            {"", "", ""},
		`{"a":{"b":{"c":1}}}`:           {"1", "", ""},
		`{"a":{"b":{"c":1}},"a.b.c":2}`: {"2", "", ""},
		`{"Data":{"x":1},"x":null}`:     {"", "null", "1"},
		`{"a":"text","Data":[1,{}]}`:    {"", "", ""},
		`{"a":[{"b":{"c":1}},7,[{"b":[{"c":[2,3]},{}]}]]}`: {"[1,2,3]", "", ""},
	}
	tables := map[string]*scan.Table{
		"all spans":  scan.NewTable(distinct(slices.Concat(fields...))),
		"some spans": scan.NewTable([]scan.Path{{"x"}}),
	}
	for name, table := range tables {
		w := &event.Workspace{Table: table}
		w.Limits = value.Limits{EventSize: 1 << 20, Depth: 16}
		f := newFinder(w, fields)
		for json, want := range cases {
			var e event.Event
			_, err := w.Scan(&e, json)
			if err != nil {
				t.Fatal(err)
			}
			got := make([]string, len(fields))
			for i, found := range f.find(&e) {
				if found.Exists() {
					got[i] = w.Encode(found)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("with %s, %s gives %q, want %q", name, json, got, want)
			}
		}
	}
}
