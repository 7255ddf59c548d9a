package ddl_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec/compiler/ddl"
	"github.com/pipec-dev/pipec/runtime/column"
)

func TestTable(t *testing.T) {
	text := column.Column{Kind: column.Text}
	record := column.Column{Kind: column.Record, IsOptional: true, Fields: []column.Column{{Name: "k", Kind: column.Int}, {Name: "mixed"}}}
	got := ddl.Table("t", []column.Column{
		{Name: "_rest", Kind: column.Text},
		{Name: "created", Kind: column.Time},
		{Name: "dotted.list", Kind: column.List, Element: &text},
		{Name: "gaps", Kind: column.List, Element: &record},
		{Name: "mixed"},
		{Name: "ok", Kind: column.Bool, IsOptional: true},
		{Name: "src", Kind: column.Record, IsOptional: true, Fields: record.Fields},
		{Name: "src.k", Kind: column.Int},
		{Name: "tags", Kind: column.List, Element: &text},
		{Name: "time", Kind: column.Time},
	})
	want := `CREATE TABLE t
(
    "created" DateTime64(9, 'UTC'),
    "ok" Nullable(Bool),
    "src" Tuple(
        "k" Nullable(Int64)
    ),
    "tags" Array(String),
    "time" DateTime64(9, 'UTC'),
    "_rest" String DEFAULT '{}'
)
ENGINE = MergeTree
ORDER BY "time"
SETTINGS non_replicated_deduplication_window = 1000;
`
	const comments = `-- "_rest" goes to _rest: its name means something else to ClickHouse, so rename it to get a column.
-- "dotted.list" goes to _rest: its name means something else to ClickHouse, so rename it to get a column.
-- "gaps" goes to _rest: no one type holds all its values.
-- "mixed" goes to _rest: no one type holds all its values.
-- "src.mixed" goes to _rest: no one type holds all its values.
-- "src.k" goes to _rest: its name means something else to ClickHouse, so rename it to get a column.
`
	diff := cmp.Diff(comments+strings.ReplaceAll(want, `"`, "`"), got)
	if diff != "" {
		t.Error(diff)
	}
}
