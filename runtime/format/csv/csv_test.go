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

func TestW3CLogs(t *testing.T) {
	const row = ` {"a":"1","b":"x"}`
	for text, want := range map[string][]string{
		"#Version: 1.0\n#Fields: a b\n1\tx\n2\ty z\n":                          {"3" + row, `4 {"a":"2","b":"y z"}`},
		"\ufeff#Software: S\r\n#Date: 2026-01-02\r\n#Fields: a b \r\n1 x \r\n": {"4" + row},
		"\n#Time Format: Local\n\n#Fields: a b\n\n1  x\n":                      {"6" + row},
		"#Fields: a b\n1 x\n#Date: now\n#Fields: b c a\nx - 1\n#Remark: end":   {"2" + row, `5 {"b":"x","c":"-","a":"1"}`},
		"#Fields: a b\n1 \"x y\"\n1 \"x\n1 x\n1\n":                             {`2 {"a":"1","b":"x y"}`, `3 {"a":"1","b":"\"x"}`, "4" + row, "5 rejected"},
		"#Fields:\ta\tb c\n1\t\n":                                              {`2 {"a":"1","b c":""}`},
		"a,b\n#Software: S\n#Fields: a,b\n1,x\n1,\"\n#Date: x\"\n":             {"4" + row, `5 {"a":"1","b":"\n#Date: x"}`},
		"#Fields: a b\n1 x\n\x00\x00#Fields: b a\nx 1\n":                       {"2" + row, `4 {"b":"x","a":"1"}`},
		// Without #Fields, a # is only text.
		"#id,b\n#1,x\n":             {`2 {"#id":"#1","b":"x"}`},
		"#No: a,b\n#Date: 1,x\n2,y": {`2 {"#No: a":"#Date: 1","b":"x"}`, `3 {"#No: a":"2","b":"y"}`},
		"a,b\n1,x\n#Date: 1,x\n":    {"2" + row, `3 {"a":"#Date: 1","b":"x"}`},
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
		err := stdcsv.NewWriter(&file).WriteAll([][]string{{"n", "a", "b"}, {"1", a, b}})
		if err != nil {
			t.Fatal(err)
		}
		var got struct{ A, B string }
		records := formattest.Read(t, csv.Format{}, file.String())
		if len(records) != 1 || json.Unmarshal([]byte(records[0][2:]), &got) != nil || got.A != a || got.B != b {
			t.Fatalf("%q gives %q", file.String(), records)
		}
	})
}
