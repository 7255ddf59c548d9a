package csv_test

import (
	stdcsv "encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
)

func TestFilesAsSpreadsheetsSaveThem(t *testing.T) {
	const row = ` {"a":"1","b":"x, y"}`
	for text, want := range map[string][]string{
		"a,b\n1,\"x, y\"\n":                             {"2" + row},
		"\ufeffa;b\r\n;\r\n\r\n1;x, y\r\n":              {"4" + row},
		"a\tb\n1\tx, y":                                 {"2" + row},
		"sep=|\na|b\n1|x, y\n":                          {"3" + row},
		"Assets, all;\nMarch;\n\na;b\n1;x, y\n1;x, y\n": {"5" + row, "6" + row},
		"a, b\n1, \"x, y\"\n":                           {"2" + row},
		"a,b,\n1,\"x, y\",\n1,2,3\n":                    {"2" + row, `3 {"a":"1","b":"2","column_3":"3"}`},
		"a,b\n1,\"x, y\"\na,b\n1,\"x, y\"\n":            {"2" + row, "4" + row},
		"a,a\n1,\"\"\"\r\n\"\n":                         {`2 {"a":"1","a_2":"\"\n"}`},
		"a,b\n1,\"x, y\"\n1\n1,\"open\n1,2\n":           {"2" + row, "3 rejected", "4 rejected", `5 {"a":"1","b":"2"}`},
		"a\nx, y\n":                                     {`2 {"a":"x, y"}`},
		"a,b\r1,2\r":                                    {`2 {"a":"1","b":"2"}`},
		"a,b\r1,2\n":                                    {"1 rejected"},
	} {
		formattest.Expect(t, csv.Format{}, text, want...)
	}
}

func FuzzWhatEncodingCSVWritesReadsBack(f *testing.F) {
	f.Add("x, y", "\"\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.Contains(a+b, "\r") {
			t.Skip("it is changed on purpose")
		}
		var file strings.Builder
		if err := stdcsv.NewWriter(&file).WriteAll([][]string{{"n", "a", "b"}, {"1", a, b}}); err != nil {
			t.Fatal(err)
		}
		var got struct{ A, B string }
		records := formattest.Read(t, csv.Format{}, file.String())
		if len(records) != 1 || json.Unmarshal([]byte(records[0][2:]), &got) != nil || got.A != a || got.B != b {
			t.Fatalf("%q gives %q", file.String(), records)
		}
	})
}
