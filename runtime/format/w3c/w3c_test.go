package w3c_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/w3c"
)

func TestDirectivesAndRows(t *testing.T) {
	for text, want := range map[string][]string{
		"\ufeff#Version: 1.0\r\n#Fields: a cs(B)\r\n1 -\r\n\r\n- x\r\n": {`3 {"a":"1"}`, `5 {"cs(B)":"x"}`},
		"#Fields: a b\n1\tx y\n-\t-x\n\t\n":                             {`2 {"a":"1","b":"x y"}`, `3 {"b":"-x"}`},
		"#Fields: a b\n1 \"x y\"\n1  é \n1\n1 2 3\n":                    {`2 {"a":"1","b":"x y"}`, `3 {"a":"1","b":"é"}`, "4 rejected", "5 rejected"},
		"#Fields: a b\n1   \"x  y\"\n":                                  {`2 {"a":"1","b":"x  y"}`},
		"#Fields: a,b\n-,\"x,y\"\n":                                     {`2 {"b":"x,y"}`},
		"#Fields: a b\n1 2\n#Date: now\n#Fields: b\n3":                  {`2 {"a":"1","b":"2"}`, `5 {"b":"3"}`},
		"#Version: 1.0\na b\n1 2\n#Fields: a\n3\n":                      {"2 rejected", "3 rejected", `5 {"a":"3"}`},
	} {
		formattest.Expect(t, w3c.Format{}, text, want...)
	}
}

func FuzzRowsWithoutADashAreReadAsCSVReadsThem(f *testing.F) {
	f.Add("1 x\n1\tx y\n\"1\" \\\n a b\na b\n1\t\n")
	f.Add("1 é\r\n\x01 \xff\n#Fields: b a\n1 2")
	f.Fuzz(func(t *testing.T, rows string) {
		text := "#Fields: a b\n" + rows
		got := formattest.ReadAtOnce(t, w3c.Format{}, text)
		want := formattest.ReadAtOnce(t, csv.Format{}, text)
		// A source makes a dead letter of a record with a NUL, whatever its format reads there.
		if !strings.ContainsAny(rows, "-\x00") && !slices.Equal(got, want) {
			t.Fatalf("%q\n got %q\nwant %q", rows, got, want)
		}
	})
}
