package table

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pipec-dev/pipec/runtime/flow"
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
	loaded, err := load(config, flow.Limits{EventSize: 1 << 20, Depth: 8})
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
