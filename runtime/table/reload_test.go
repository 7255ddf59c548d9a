package table

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestABlankNewVersionLeavesTheOldOneInUse(t *testing.T) {
	for text, isKept := range map[string]bool{"": true, "\r\n": true, "\ufeff": true, "k,v\n": false} {
		g := flow.NewGraph(flow.Options{Limits: driver.Limits{EventSize: 1 << 10, Depth: 8, Memory: 64 << 20}, Log: slog.New(slog.DiscardHandler)})
		path := filepath.Join(t.TempDir(), "table")
		table := New(g, "tables.t", Config{Path: path, Key: "k"})
		var refreshErr error
		for _, version := range []string{"k,v\na,1\n", text} {
			err := os.WriteFile(path, []byte(version), 0o600)
			if err != nil {
				t.Fatal(err)
			}
			refreshErr = table.refresh()
		}
		row := Lookup(new(value.Context), table, value.String("a"))
		if row.Exists() != isKept || (refreshErr != nil) != isKept {
			t.Errorf("after the version %q, the old row is there: %v, and the error is %v", text, row.Exists(), refreshErr)
		}
	}
}
