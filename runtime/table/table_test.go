package table

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/value"
)

func address(n int) string { return fmt.Sprintf("10.%d.%d.%d", n>>16, n>>8&0xff, n&0xff) }

func tableOf(t testing.TB, match string, count int) *Table {
	config, text := Config{Path: filepath.Join(t.TempDir(), "table"), Key: "ip", Match: match}, []byte("ip,n\n")
	for n := range count {
		text = fmt.Appendf(text, "%s,%d\n", address(n), n)
	}
	if err := os.WriteFile(config.Path, text, 0o600); err != nil {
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
		if err := os.WriteFile(config.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := load(config, driver.Limits{EventSize: 1 << 20, Depth: 8})
		if err != nil || !maps.Equal(loaded.exact, map[string]string{"Zoë": `{"name":"Zoë","city":"東京"}`}) {
			t.Errorf("%s: %+v, %v", name, loaded, err)
		}
	}
}
