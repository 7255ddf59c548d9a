package clickhouse

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/value"
)

// writerFor takes columns such as "a: Int8; b: String: DEFAULT".
func writerFor(t testing.TB, columns string) *rowWriter {
	var description [][]string
	for column := range strings.SplitSeq(columns, "; ") {
		description = append(description, append(strings.Split(column, ": "), ""))
	}
	described, err := newTable(description)
	if err != nil {
		t.Fatal(err)
	}
	return &rowWriter{table: described, context: &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 64}}}
}

func TestRows(t *testing.T) {
	const rest = "; _rest: String"
	for _, c := range []struct{ columns, event, want string }{
		{"a: Int8" + rest, `{"a":1}`, `{"a":1}`},
		{"a: Int8" + rest, `{"b":[2],"\u0061":1,"_rest":3}`, `{"a":1,"_rest":"{\"b\":[2],\"_rest\":3}"}`},
		{"a: Int8", `{"a":1,"b":2}`, `the field "b" has no column`},
		{"a: Int8: MATERIALIZED", `{"a":1}`, `the field "a" has no column`},
		{"a: Tuple(b Int8)", `{"a":{"c":2}}`, `the field "a.c" has no column`},
		{"a: Tuple(\n  `b, (c` Tuple(d Int8))" + rest, `{"a":{"b, (c":{"d":1,"e":2}}}`, `{"a":{"b, (c":{"d":1}},"_rest":"{\"a\":{\"b, (c\":{\"e\":2}}}"}`},
		{"a: Array(Tuple(b Int8))" + rest, `{"a":[{"b":1},{"c":2}]}`, `{"a":[{"b":1},{}],"_rest":"{\"a\":[{\"b\":1},{\"c\":2}]}"}`},
		{"a: Map(String, Tuple(b Int8))" + rest, `{"a":{"k":{"c":2}}}`, `{"a":{"k":{}},"_rest":"{\"a\":{\"k\":{\"c\":2}}}"}`},
		{"a.b.c: Int8; a.b.d: Int8", `{"a":{"b.c":1,"b":{"d":2}}}`, `{"a.b.c":1,"a.b.d":2}`},
		{"a.b: Int8" + rest, `{"a.b":1,"a":{"b":2}}`, `{"a.b":1,"_rest":"{\"a\":{\"b\":2}}"}`},
		{"a.b: Int8" + rest, `{"a":5}`, `{"_rest":"{\"a\":5}"}`},
		{"a: Int8" + rest, `{"a":null}`, `the field "a" has a null`},
		{"a: Int8: DEFAULT; b: Nullable(Int8): DEFAULT", `{"a":null,"b":null}`, `{"b":null}`},
		{"a: Array(Int8)" + rest, `{"a":null}`, `{"_rest":"{\"a\":null}"}`},
		{"a: Array(Int8)", `{"a":[null]}`, `the field "a" has a null`},
		{"a: Array(Int8)", `{"a":{}}`, `the field "a" does not fit the type Array`},
		{"a: Array(Int8)", `{"a":[-128,127,"5",2.0,1e2]}`, `{"a":[-128,127,5,2,100]}`},
		{"a: Int8" + rest, `{"a":128}`, `the field "a" does not fit the type Int8`},
		{"a: Int64", `{"a":1e999999999}`, `the field "a" does not fit`},
		{"a: Int64", `{"a":"0x10"}`, `the field "a" does not fit`},
		{"a: Float64", `{"a":"NaN"}`, `the field "a" does not fit`},
		{"a: Float32", `{"a":16777217}`, `the field "a" does not fit`},
		{"a: Decimal(3, 1)", `{"a":100}`, `the field "a" does not fit`},
		{"a: DateTime", `{"a":"1970-01-01T01:00:09.5+01:00"}`, `{"a":9}`},
		{"a: Date", `{"a":"20240102"}`, `the field "a" does not fit`},
		{"a: Date", `{"a":19000}`, `the field "a" does not fit`},
		{"a: DateTime", `{"a":"2024"}`, `the field "a" does not fit`},
		{"a: DateTime64(3)", `{"a":202401020304}`, `the field "a" does not fit`},
		{"a: DateTime64(3)", `{"a":"20240102030405"}`, `the field "a" does not fit`},
		{"a: Array(Date)", `{"a":[0,"1704153600",1704153600000,"1975-01-02"]}`, `{"a":["1970-01-01","2024-01-02","2024-01-02","1975-01-02"]}`},
		{"a: Nullable(DateTime64(9, 'UTC'))" + rest, `{"a":"0001-01-01T00:00:00Z"}`, `{"a":null,"_rest":"{\"a\":\"0001-01-01T00:00:00Z\"}"}`},
		{"a: Tuple(b Nullable(Float64), c Int8)" + rest, `{"a":{"b":9007199254740993,"c":1}}`, `{"a":{"b":null,"c":1},"_rest":"{\"a\":{\"b\":9007199254740993}}"}`},
		{"a: Array(Nullable(Int8)); b: Int8" + rest, `{"a":[1,128],"b":2}`, `{"a":[1,null],"b":2,"_rest":"{\"a\":[1,128]}"}`},
		{"a: Nullable(Int8)", `{"a":128}`, `the field "a" does not fit`},
		{"a: UInt8", `{"a":300}`, `the field "a" does not fit the type UInt8: it is out of range`},
		{"a: UInt8", `{"a":"x"}`, `the field "a" does not fit the type UInt8: it is no number`},
		{"a: Date", `{"a":"9999-01-01"}`, `the field "a" does not fit the type Date: its year is out of range`},
		{"a: Date", `{"a":"May 1"}`, `the field "a" does not fit the type Date: its format`},
		{"a: DateTime", `{"a":"1969-12-31T23:59:59Z"}`, `the field "a" does not fit`},
		{"a: DateTime", `{"a":"2026-01-01 00:00:00"}`, `the field "a" does not fit`},
	} {
		row, problem := writerFor(t, c.columns).appendRow(nil, c.event)
		if string(row) != c.want+"\n" && (len(row) > 0 || !strings.HasPrefix(problem, c.want)) {
			t.Errorf("%s into %s: got %s%s, want %s", c.event, c.columns, row, problem, c.want)
		}
	}
}

func TestTimesWithoutAnOffsetAreInTheSourcesZone(t *testing.T) {
	tokyo, berlin, lost := value.String("Asia/Tokyo"), value.String("Europe/Berlin"), value.Null()
	for _, c := range []struct {
		zone               value.Value
		column, time, want string
	}{
		{tokyo, "DateTime64(3, 'UTC')", `"2026-01-02 03:00:00.5"`, `{"a":"2026-01-01T18:00:00.5Z"}`},
		{tokyo, "DateTime64(3, 'UTC')", `"2026-01-02T03:00:00Z"`, `{"a":"2026-01-02T03:00:00Z"}`},
		{tokyo, "DateTime64(3)", `"2026-01-02"`, `{"a":"2026-01-01T15:00:00Z"}`},
		{tokyo, "DateTime", `"1970-01-01T09:00:07"`, `{"a":7}`},
		{tokyo, "DateTime('UTC')", `"1970-01-01 9:00:07"`, `{"a":7}`},
		{value.String("UTC"), "DateTime", `"1970-01-01 00:00:07"`, `{"a":7}`},
		{value.String("UTC"), "DateTime", `"1970-01-02"`, `{"a":86400}`},
		{value.String(""), "DateTime", `"1970-01-02"`, `the field "a" does not fit`},
		{tokyo, "DateTime", `1767225600`, `{"a":1767225600}`},
		{tokyo, "Date", `"2026-01-02"`, `{"a":"2026-01-02"}`},
		{tokyo, "Date", `"2026-01-02T03:00:00"`, `{"a":"2026-01-01"}`},
		{tokyo, "String", `"2026-01-02T03:00:00"`, `{"a":"2026-01-02T03:00:00"}`},
		{berlin, "Array(DateTime64(0))", `["2026-01-01T12:00:00","2026-07-01T12:00:00"]`, `{"a":["2026-01-01T11:00:00Z","2026-07-01T10:00:00Z"]}`},
		{lost, "DateTime('UTC')", `"1970-01-01T00:00:07Z"`, `{"a":7}`},
		{lost, "DateTime('UTC')", `"2026-01-02T03:00:00"`, `the field "a" has no offset, and the event no longer tells`},
	} {
		w := writerFor(t, "a: "+c.column)
		w.hasZones = true
		w.zone = c.zone
		row, problem := w.appendRow(nil, `{"a":`+c.time+`}`)
		if !strings.HasPrefix(string(row)+problem, c.want) {
			t.Errorf("%s into %s: got %s%s, want %s", c.time, c.column, row, problem, c.want)
		}
	}
}

func TestRestMustBeAString(t *testing.T) {
	_, err := newTable([][]string{{"_rest", "JSON(max_dynamic_paths=8)", ""}})
	if err == nil || driver.IsRefusal(err) || !strings.Contains(err.Error(), "MODIFY COLUMN _rest String") {
		t.Errorf("got %v", err)
	}
}

// FuzzRow checks that a row is always JSON, so that no event can spoil its neighbours.
func FuzzRow(f *testing.F) {
	f.Add(`{"a":"1","b":{"c":[1.5],"d":1},"e":{"1":{"f":"2026-01-01"}},"g":{"h":"\ud800"},"i":"-"}`)
	w := writerFor(f, "a: Int8; b: Tuple(c Array(Float32)); e: Map(Int8, Tuple(f Date)); g.h: String; i: Decimal(9, 2); _rest: String")
	f.Fuzz(func(t *testing.T, text string) {
		defer w.context.Release(w.context.Mark())
		event, err := w.context.Parse(text)
		if err != nil {
			return
		}
		row, problem := w.appendRow(nil, string(event.AppendJSON(nil)))
		if problem == "" && !json.Valid(row) {
			t.Errorf("got the row %s", row)
		}
	})
}
