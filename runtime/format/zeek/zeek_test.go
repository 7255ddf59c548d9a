package zeek_test

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/zeek"
)

const header = "#path\tt\n#fields\ta.b\ta.c\tb\td\te\n#types\tcount\tstring\tdouble\tvector[bool]\tstring\n"

func TestCells(t *testing.T) {
	for row, want := range map[string]string{
		"12345678901\tlonger than one word\t0.25\tT,F\tx": `{"_path":"t","a":{"b":12345678901,"c":"longer than one word"},"b":0.25,"d":[true,false],"e":"x"}`,
		"-\t-\t-\t-\t-":                      `{"_path":"t"}`,
		"007\t-x\t-1e3\t(empty)\t(empty)":    `{"_path":"t","a":{"b":7,"c":"-x"},"b":-1e3,"d":[],"e":""}`,
		"-\t\\x2d\tnan\t-,T\t\\xff\\x09\xff": `{"_path":"t","a":{"c":"-"},"b":null,"d":[null,true],"e":"\\xff\t` + "\ufffd\"}",
		"1\ta\t1\tT":                         "rejected",
		"1\ta\t1\tT\tx\ty":                   "rejected",
		"1.5\ta\t1\tT\tx":                    "rejected",
		"1\ta\t1\tyes\tx":                    "rejected",
	} {
		formattest.Expect(t, zeek.Format{}, header+row, "4 "+want)
		formattest.Expect(t, zeek.Format{}, "\ufeff"+strings.ReplaceAll(header+row+"\n\n", "\n", "\r\n"), "4 "+want)
	}
}

func TestHeaders(t *testing.T) {
	formattest.Expect(t, zeek.Format{}, "1\n#fields\ta\ta.b\ta\n#types\tint\tint\tint\n1\t2\t3\n", "1 rejected", `4 {"a":3,"a.b":2}`)
}

// Rows with a separator of two bytes take the general path, so they show a mistake in the fast one.
func FuzzBothPathsAgree(f *testing.F) {
	for _, row := range []string{"1\ta\t1.5\tT\tx", "0\t\t00.5\t\t\"", "01\t(e\t1.\t-\t--", "\t\t\t\t", "1\té\t1.2.3\tT\t#"} {
		f.Add(row)
	}
	f.Fuzz(func(t *testing.T, row string) {
		if strings.ContainsAny(row, "|\n#") || strings.TrimSpace(strings.TrimPrefix(row, "\ufeff")) == "" {
			t.Skip("not one row in both spellings")
		}
		text := "#separator \\x09\n" + header + row
		slow := strings.ReplaceAll(strings.Replace(text, `\x09`, "||", 1), "\t", "||")
		formattest.Expect(t, zeek.Format{}, text, formattest.Read(t, zeek.Format{}, slow)...)
	})
}

func TestOnlyTheLenientFormatKeepsOddRows(t *testing.T) {
	const log = "#separator \\x09\n#path\tconn\n#fields\tp\tall\n#types\tport\tset[count]\nN/A\t1,x\n80\n"
	formattest.Expect(t, zeek.Format{}, log, "5 rejected", "6 rejected")
	formattest.Expect(t, zeek.Format{Lenient: true}, log, `5 {"_path":"conn","p":"N/A","all":"1,x"}`, `6 {"_path":"conn","unparsed":"80"}`)
}
