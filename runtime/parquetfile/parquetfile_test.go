package parquetfile_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/parquetfile"
)

func record(name string, fields ...column.Column) column.Column {
	return column.Column{Name: name, Kind: column.Record, Fields: fields}
}

func list(name string, element column.Column) column.Column {
	return column.Column{Name: name, Kind: column.List, Element: &element}
}

func of(name string, kind column.Kind) column.Column { return column.Column{Name: name, Kind: kind} }

var event = record("",
	of("", column.Text), of("B", column.Bool), of("_rest", column.Text), of("b", column.Bool), of("f", column.Float), of("i", column.Int),
	list("l", record("", list("n", of("", column.Int)), of("s", column.Text))), of("m", column.Mixed),
	record("r", of("s", column.Text)), of("s", column.Text), of("t", column.Time), of("x.y, z", column.Int))

func write(t *testing.T, lines string) *parquet.File {
	t.Helper()
	return writeAs(t, event, lines)
}

func writeAs(t *testing.T, event column.Column, lines string) *parquet.File {
	t.Helper()
	var out bytes.Buffer
	err := parquetfile.Write(&out, strings.NewReader(lines), event, "")
	if err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// firstRow shows the values of a row that are not null.
func firstRow(t *testing.T, file *parquet.File) string {
	t.Helper()
	rows := make([]parquet.Row, 1)
	n, err := parquet.NewReader(file).ReadRows(rows)
	if n != 1 {
		t.Fatal(err)
	}
	var cells []string
	for _, v := range rows[0] {
		if v.IsNull() {
			continue
		}
		path := strings.ReplaceAll(strings.Join(file.Schema().Columns()[v.Column()], "."), ".list.element", "[]")
		text := v.String()
		if v.Kind() == parquet.Double {
			text = fmt.Sprint(v.Double())
		}
		cells = append(cells, path+"="+text)
	}
	return strings.Join(cells, " ")
}

func TestWhatAColumnCannotHoldGoesToRest(t *testing.T) {
	for line, want := range map[string]string{
		`{}`: ``,
		`{"s":"a\"b","i":-3,"f":0.1,"B":true,"x.y, z":1}`: `B=true f=0.1 i=-3 s=a"b x.y, z=1`,
		`{"s":""}`:                                `s=`,
		`{"s":"\ud800"}`:                          `_rest={"s":"\ud800"} s=` + "\ufffd",
		`{"s":null,"i":"1","m":1,"u":[]}`:         `_rest={"s":null,"i":"1","m":1,"u":[]}`,
		`{"_rest":"a","b":true,"":"c"}`:           `_rest={"_rest":"a","b":true,"":"c"}`,
		`{"i":9223372036854775808,"f":1e999}`:     `_rest={"i":9223372036854775808,"f":1e999}`,
		`{"i":1e3,"f":0.30000000000000004}`:       `f=0.30000000000000004 i=1000`,
		`{"i":1.5,"f":9007199254740993}`:          `_rest={"i":1.5,"f":9007199254740993} f=9.007199254740992e+15`,
		`{"f":1e-999}`:                            `_rest={"f":1e-999} f=0`,
		`{"t":"1970-01-01T00:00:01.50Z"}`:         `t=1500000`,
		`{"t":"1970-01-01T01:00:01+01:00"}`:       `_rest={"t":"1970-01-01T01:00:01+01:00"} t=1000000`,
		`{"t":"1970-01-01T00:00:00.0000011Z"}`:    `_rest={"t":"1970-01-01T00:00:00.0000011Z"} t=1`,
		`{"t":"Z"}`:                               `_rest={"t":"Z"}`,
		`{"r":{"s":"a"}}`:                         `r.s=a`,
		`{"r":{"u":1,"s":"a"},"u":2}`:             `_rest={"r":{"u":1},"u":2} r.s=a`,
		`{"r":{},"l":[]}`:                         `_rest={"r":{},"l":[]}`,
		`{"r":[1],"l":{"s":"a"}}`:                 `_rest={"r":[1],"l":{"s":"a"}}`,
		`{"l":[{"n":[1,2]},{"n":[3],"s":"a"}]}`:   `l[].n[]=1 l[].n[]=2 l[].n[]=3 l[].s=a`,
		`{"u":1,"l":[{"s":"a","u":1},{"s":"b"}]}`: `_rest={"u":1,"l":[{"s":"a","u":1},{"s":"b"}]} l[].s=a l[].s=b`,
		`{"s": "a", "s": "b"}`:                    `s=b`,
		`{"s":"cut`:                               `_rest={"_damaged":"{\"s\":\"cut"}`,
		``:                                        `_rest={"_damaged":""}`,
	} {
		if got := firstRow(t, write(t, line+"\n")); got != want {
			t.Errorf("%s gave\n%s, want\n%s", line, got, want)
		}
	}
}

func TestAListOfTooManyCellsGoesToRest(t *testing.T) {
	line := `{"l":[` + strings.Repeat(`{},`, 600_000) + `{"s":"a"}]}`
	if got := firstRow(t, write(t, line+"\n")); got != "_rest="+line {
		t.Errorf("the row ends in %q", got[len(got)-30:])
	}
}

func TestLongInputIsCutIntoRowGroups(t *testing.T) {
	const rows = 40_000
	file := write(t, strings.Repeat(`{"s":"`+strings.Repeat("a", 1000)+"\"}\n", rows))
	if file.NumRows() != rows || len(file.RowGroups()) != 2 {
		t.Errorf("%d rows in %d groups", file.NumRows(), len(file.RowGroups()))
	}
}

// An upload may encode twice, once for its checksum.
func TestTheSameEventsGiveTheSameBytes(t *testing.T) {
	var lines strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&lines, `{"i":%d,"s":"text %[1]d","u":%[1]d}`+"\n", i)
	}
	for _, compression := range []string{"zstd", "gzip", "none"} {
		var first, second bytes.Buffer
		for _, out := range []io.Writer{&first, &second} {
			err := parquetfile.Write(out, strings.NewReader(lines.String()), event, compression)
			if err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Errorf("%s: the files differ", compression)
		}
	}
}

// A reader trusts the bounds in a page index, so a column without bounds must have none.
func TestTextHasNoPageIndex(t *testing.T) {
	file := write(t, `{"s":"a","i":1}`+"\n")
	for name, wantsIndex := range map[string]bool{"s": false, "i": true} {
		leaf, _ := file.Schema().Lookup(name)
		chunk := file.Metadata().RowGroups[0].Columns[leaf.ColumnIndex]
		if hasIndex := chunk.ColumnIndexOffset != 0; hasIndex != wantsIndex {
			t.Errorf("column %s has an index: %t", name, hasIndex)
		}
	}
}

func TestFieldsPastTheLimitsOfTheSchemaGoToRest(t *testing.T) {
	deep := of("", column.Int)
	for range 150 {
		deep = list("", deep)
	}
	deep.Name = "deep"
	wide := record("", deep)
	for i := range 2001 {
		wide.Fields = append(wide.Fields, of(fmt.Sprintf("f%04d", i), column.Int))
	}
	got := firstRow(t, writeAs(t, wide, `{"deep":[],"f1999":1,"f2000":2}`+"\n"))
	if want := `_rest={"deep":[],"f2000":2} f1999=1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
