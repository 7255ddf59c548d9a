package table

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pipec-dev/pipec/runtime/charset/whatwg"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/value"
)

func address(n int) string { return fmt.Sprintf("10.%d.%d.%d", n>>16, n>>8&0xff, n&0xff) }

func tableOf(t testing.TB, match string, count int) *Table {
	config, text := Config{Path: filepath.Join(t.TempDir(), "table"), Key: "ip", Match: match}, []byte("ip,n\n")
	for n := range count {
		text = fmt.Appendf(text, "%s,%d\n", address(n), n)
	}
	err := os.WriteFile(config.Path, text, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := load(config, driver.Limits{EventSize: 1 << 20, Depth: 8})
	if err != nil {
		t.Fatal(err)
	}
	table := new(Table)
	table.current.Store(loaded)
	return table
}

func TestALookupAllocatesNothing(t *testing.T) {
	for _, match := range []string{"exact", "cidr"} {
		table, c, key := tableOf(t, match, 300), new(value.Context), value.String(address(299))
		var row value.Value
		if allocations := testing.AllocsPerRun(100, func() { row = Lookup(c, table, key) }); allocations > 0 || !c.Is(row.Field("n"), "299") {
			t.Errorf("%s gives %s with %v allocations", match, c.Encode(row), allocations)
		}
	}
}

func loadText(t *testing.T, config Config, text string) (*Table, error) {
	t.Helper()
	config.Path, config.Key = filepath.Join(t.TempDir(), "table"), "k"
	err := os.WriteFile(config.Path, []byte(text), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := load(config, driver.Limits{EventSize: 1 << 20, Depth: 8})
	table := new(Table)
	table.current.Store(loaded)
	return table, err
}

func TestANumberFindsItsValueAndTextItsSpelling(t *testing.T) {
	for text, lookups := range map[string]map[string]string{
		`{"k":1,"v":"a"} {"k":2.0,"v":"b"} {"k":-0,"v":"c"} {"k":25e-1,"v":"d"} {"k":3.0,"v":"old"} {"k":3,"v":"e"} {"k":4,"v":"old"} {"k":4e0,"v":"f"}`: {
			`1.0`: "a", `1e0`: "a", `"1"`: "a", `"1.0"`: "", `2`: "b", `"2.0"`: "b", `0`: "c", `-0.0`: "c", `2.50`: "d", `3.0`: "e", `4`: "f", `5`: "",
		},
		"k,v\n1.10,a\n007,b\n80,c\n89490200001234567890123,d\n9007199254740993,e\n": {
			`1.1`: "a", `"1.1"`: "", `"1.10"`: "a", `7`: "", `"007"`: "b", `8e1`: "c",
			`89490200001234567890123`: "d", `89490200001234567890124`: "", `9007199254740993.0`: "e", `9007199254740992`: "",
		},
	} {
		table, err := loadText(t, Config{}, text)
		if err != nil {
			t.Fatal(err)
		}
		for key, want := range lookups {
			c := new(value.Context)
			got, _ := c.Text(Lookup(c, table, value.JSON(key)).Field("v"))
			if got != want {
				t.Errorf("%s finds %q, not %q", key, got, want)
			}
		}
	}
}

func TestATablesEncoding(t *testing.T) {
	for _, each := range []struct{ label, text, complaint string }{
		{"latin1", "k,v\n\xe9,a\n", ""},
		{"latin1", "\ufeffk,v\né,a\n", ""},
		{"latin1", "\xff\xfek\x00,\x00v\x00\n\x00\xe9\x00,\x00a\x00", ""},
		{"utf-16be", "\x00k\x00,\x00v\x00\n\x00\xe9\x00,\x00a", ""},
		{"utf-8", "k,v\n\xe9,a\n", "set encoding"},
		{"utf-8", "k\x00,\x00v\x00", "set encoding"},
		{"shift_jis", "k,v\n\xe9,a\n", "the table's encoding"},
	} {
		table, err := loadText(t, Config{Encoding: whatwg.Encoding(each.label)}, each.text)
		switch {
		case each.complaint != "":
			if err == nil || !strings.Contains(err.Error(), each.complaint) {
				t.Errorf("%q gives %v", each.text, err)
			}
		case err != nil || !Lookup(new(value.Context), table, value.String("é")).Exists():
			t.Errorf("%q lacks its key: %v", each.text, err)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	for _, match := range []string{"exact", "cidr"} {
		for _, count := range []int{1000, 1_000_000} {
			b.Run(fmt.Sprint(match, "/", count), func(b *testing.B) {
				table, c, keys := tableOf(b, match, count), new(value.Context), make([]value.Value, 1000)
				for i := range keys {
					keys[i] = value.String(address(i * count / len(keys)))
				}
				for i := 0; b.Loop(); i++ {
					Lookup(c, table, keys[i%len(keys)])
				}
			})
		}
	}
}

func TestEverydayVariantsOfATableLoadAlike(t *testing.T) {
	const clean = "name,city\nZoë,東京\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, text := range map[string]string{
		"CRLF, a byte-order mark and blank rows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n,\r\n"),
		"bare CR":                                strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons under a title":               "Staff\n" + strings.ReplaceAll(clean, ",", ";"),
		"UTF-16 with tabs":                       wide,
		"NDJSON":                                 "\ufeff\r\n" + `{"name": "Zoë", "city": "東京"}`,
	} {
		config := Config{Path: filepath.Join(t.TempDir(), "table"), Key: "name"}
		err := os.WriteFile(config.Path, []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := load(config, driver.Limits{EventSize: 1 << 20, Depth: 8})
		if err != nil || !maps.Equal(loaded.exact, map[string]string{"Zoë": `{"name":"Zoë","city":"東京"}`}) {
			t.Errorf("%s: %+v, %v", name, loaded, err)
		}
	}
}
