//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// shapeSpec declares nested, optional and mixed fields. Its events have undeclared ones too.
const shapeSpec = `import "time"

sources: in: driver: "stdin"
topics: typed: #event: {
	n: int
	text?: string | null
	count?: int
	ratio?: number
	ok?: bool
	at?: time.Time
	mixed?: int | string
	"id.orig_h"?: string
	"_rest"?: string
	tags?: [...string | null]
	grid?: [...[...int]]
	user?: {name?: string, home?: {city?: string, zip?: int, ...}, any?: _, ...} | null
	hops?: [...{host?: string, ports?: [...int], ...}]
	...
}
pipelines: a: [{from: "in"}, {publish: "typed"}]
pipelines: b: [{subscribe: "typed"}, {to: "out"}]
sinks: out: {driver: "parquet", path: "lake", max_size: 256Ki}`

// maker makes random JSON.
type maker func() string

type shapes struct{ *rand.Rand }

func (s shapes) oneOf(choices ...string) maker {
	return func() string { return choices[s.IntN(len(choices))] }
}

func (s shapes) list(element maker) maker {
	return func() string {
		elements := make([]string, s.IntN(4))
		for i := range elements {
			elements[i] = element()
		}
		return "[" + strings.Join(elements, ",") + "]"
	}
}

type member struct {
	key  string
	make maker
}

func (s shapes) record(members ...member) maker {
	return func() string {
		var chosen []string
		for _, m := range members {
			if s.IntN(2) == 0 {
				chosen = append(chosen, fmt.Sprintf("%q:%s", m.key, m.make()))
			}
		}
		return "{" + strings.Join(chosen, ",") + "}"
	}
}

func (s shapes) orNull(other maker) maker {
	return func() string { return s.oneOf("null", other(), other(), other())() }
}

func (s shapes) events(count int) (lines []string) {
	text := s.oneOf(`""`, `"plain"`, `"a \"quote\", a \\ and a\nline"`, `"接続 🔒"`, `"\u00e9\u0000"`, `"null"`)
	whole := s.oneOf("0", "-1", "443", "9223372036854775807", "-9223372036854775808", "2.0")
	anything := s.oneOf("null", "true", "1.5", `"x"`, "[]", "{}", `[1,"a",null]`, `{"a":{"b":[{}]}}`, "123456789012345678901234567890")
	event := s.record(
		member{"text", s.orNull(text)}, member{"count", whole}, member{"ok", s.oneOf("true", "false")},
		member{"ratio", s.oneOf("0.1", "-2", "1e300", "0.30000000000000004", "9007199254740993", "0.1234567890123456789012")},
		member{"at", s.oneOf(`"2026-01-02T03:04:05Z"`, `"1969-12-31T23:59:59.999999Z"`,
			`"0001-01-01T00:00:00Z"`, `"2026-01-02T03:04:05.123456789Z"`, `"2026-01-02T03:04:05+05:30"`)},
		member{"mixed", s.oneOf("7", `"seven"`)}, member{"id.orig_h", text}, member{"_rest", text}, member{"undeclared", anything},
		member{"tags", s.list(s.orNull(text))}, member{"grid", s.list(s.list(whole))},
		member{"user", s.orNull(s.record(member{"name", text}, member{"any", anything}, member{"team", anything},
			member{"home", s.record(member{"city", text}, member{"zip", whole}, member{"floor", anything})}))},
		member{"hops", s.list(s.record(member{"host", text}, member{"ports", s.list(whole)}, member{"note", anything}))})
	for n := range count {
		line := fmt.Sprintf(`{"n":%d,%s`, n, event()[1:])
		lines = append(lines, strings.Replace(line, fmt.Sprint(`"n":`, n, ",}"), fmt.Sprint(`"n":`, n, "}"), 1))
	}
	return lines
}

func decodeExactly(t *testing.T, text string) map[string]any {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var object map[string]any
	Must(t, decoder.Decode(&object))
	return object
}

// canonical gives a value one spelling, with each number as a fraction.
func canonical(v any) any {
	switch v := v.(type) {
	case json.Number:
		exact, _ := new(big.Rat).SetString(v.String())
		return "number " + exact.String()
	case []any:
		for i := range v {
			v[i] = canonical(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = canonical(v[key])
		}
	}
	return v
}

func spell(t *testing.T, event map[string]any) string {
	text, err := json.Marshal(canonical(event))
	Must(t, err)
	return string(text)
}

// withoutNulls drops what says nothing in a row: nulls, and the records and lists that are empty without them.
func withoutNulls(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = withoutNulls(v[i])
		}
		if len(v) == 0 {
			return nil
		}
	case map[string]any:
		for key := range v {
			v[key] = withoutNulls(v[key])
			if v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	}
	return v
}

func mergeRest(event, rest map[string]any) {
	for key, v := range rest {
		inner, isRecord := event[key].(map[string]any)
		innerRest, isRestRecord := v.(map[string]any)
		if isRecord && isRestRecord {
			mergeRest(inner, innerRest)
		} else {
			event[key] = v
		}
	}
}

// eventOfRow follows the manual. The row has _rest as text, and the field at in microseconds.
func eventOfRow(t *testing.T, row string) map[string]any {
	event := decodeExactly(t, row)
	rest, _ := event["_rest"].(string)
	delete(event, "_rest")
	withoutNulls(event)
	if number, hasTime := event["at"].(json.Number); hasTime {
		micros, err := number.Int64()
		Must(t, err)
		event["at"] = time.UnixMicro(micros).UTC().Format(time.RFC3339Nano)
	}
	if rest != "" {
		mergeRest(event, decodeExactly(t, rest))
	}
	return event
}

func duckDB(t *testing.T, dir, query string) []string {
	t.Helper()
	return Lines(tool(t, dir, "", "duckdb", "-list", "-noheader", "-c", query))
}

func chDB(t *testing.T, dir, query string) []string {
	t.Helper()
	script, err := filepath.Abs("testdata/chdb_query.js")
	Must(t, err)
	return Lines(tool(t, dir, "", "node", script, query))
}

func TestDuckDBAndChDBReadParquetBackToTheEvents(t *testing.T) {
	t.Parallel()
	events := shapes{rand.New(rand.NewPCG(22, 1))}.events(5000)
	p := Build(t, shapeSpec)
	p.Run(strings.NewReader(Text(events)))
	Equal(t, p.Lines(DeadLetters), nil)
	var want []string
	for _, line := range events {
		want = append(want, spell(t, decodeExactly(t, line)))
	}
	expectEvents := func(t *testing.T, rows []string) {
		var got []string
		for _, row := range rows {
			got = append(got, spell(t, eventOfRow(t, row)))
		}
		Equal(t, got, want)
	}
	plainTexts := strings.Count(Text(events), `"text":"plain"`)

	t.Run("DuckDB", func(t *testing.T) {
		Equal(t, duckDB(t, p.Dir, `SELECT column_name, column_type FROM (DESCRIBE FROM 'lake/*.parquet')`), []string{
			"_rest|VARCHAR", "at|TIMESTAMP WITH TIME ZONE", "count|BIGINT", "grid|BIGINT[][]", "hops|STRUCT(host VARCHAR, ports BIGINT[])[]",
			"id.orig_h|VARCHAR", "n|BIGINT", "ok|BOOLEAN", "ratio|DOUBLE", "tags|VARCHAR[]", "text|VARCHAR",
			`user|STRUCT(home STRUCT(city VARCHAR, zip BIGINT), "name" VARCHAR)`,
		})
		expectEvents(t, duckDB(t, p.Dir,
			`SELECT to_json(r) FROM (SELECT * REPLACE (epoch_us("at") AS "at") FROM 'lake/*.parquet') r ORDER BY n`))
		Equal(t, duckDB(t, p.Dir, `SELECT count(*) FROM 'lake/*.parquet' WHERE text = 'plain'`), []string{fmt.Sprint(plainTexts)})
	})

	t.Run("chdb", func(t *testing.T) {
		const settings = ` SETTINGS output_format_json_quote_64bit_integers = 0`
		expectEvents(t, chDB(t, p.Dir,
			`SELECT * REPLACE (toUnixTimestamp64Micro(at) AS at) FROM file('lake/*.parquet') ORDER BY n`+settings))
		Equal(t, chDB(t, p.Dir, `SELECT count() AS c FROM file('lake/*.parquet') WHERE text = 'plain'`+settings), []string{fmt.Sprintf(`{"c":%d}`, plainTexts)})
	})
}
