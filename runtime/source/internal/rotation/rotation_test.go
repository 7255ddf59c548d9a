package rotation

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestParseFindsTheLiveName(t *testing.T) {
	for name, want := range map[string]string{
		"app.log": "app.log", "app.log.1": "app.log", "app.log.12.gz": "app.log", "app.1.log.zst": "app.log",
		"app.log-20260101": "app.log", "app-2026-01-01.log.gz": "app.log", "app.log.2026-01-01_12": "app.log",
		"0.log.20260101-120000.gz": "0.log", "app-2026-01-01T10-00-00.000.log": "app.log", "syslog.2.gz": "syslog",
		"app.log-2026010112.backup": "app.log",
		"worker-1.log":              "worker-1.log", "app.log.bak": "app.log.bak", "10.0.0.1.log.1": "10.0.0.1.log",
	} {
		if got := Parse("logs/" + name).Live; got != want {
			t.Errorf("%s is a generation of %s, want %s", name, got, want)
		}
	}
}

func TestCompareOrdersFromOldToNew(t *testing.T) {
	for _, want := range [][]string{{"a.10.gz", "a.9.gz", "a.1", "a.0", "a"}, {"a-20251231.gz", "a-20260101", "a"}} {
		got := slices.Clone(want)
		slices.Reverse(got)
		slices.SortFunc(got, func(a, b string) int { return Compare(Parse(a), Parse(b)) })
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBelowIsBoundedAndLeavesANamesakeItsGenerations(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"old/a.1", "other/a", "other/a.1", "1/2/3/4/a.1"} {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err != nil {
			t.Fatal(err)
		}
		err = os.WriteFile(path, nil, 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	got := NewIndex(t.Context()).Below(filepath.Join(dir, "a"))
	if !slices.Equal(got, []string{filepath.Join(dir, "old/a.1")}) {
		t.Errorf("found %v", got)
	}
}
