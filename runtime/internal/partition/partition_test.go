package partition_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/partition"
)

func TestARangeFindsTheFilesOfTheHoursThatItTouches(t *testing.T) {
	root := t.TempDir()
	start := time.Date(2026, 3, 1, 22, 10, 0, 0, time.UTC)
	var paths []string
	for i := range 4 {
		path := partition.NewFile(root, start.Add(time.Duration(i)*time.Hour))
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			err = os.WriteFile(path, nil, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	// From 23:40 to 01:00 exactly, across midnight.
	hours, err := partition.Hours(root, start.Add(90*time.Minute), start.Add(170*time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, hour := range hours {
		own, _, err := hour.Files()
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, own...)
	}
	if !slices.Equal(found, paths[1:3]) {
		t.Errorf("found %q, want %q", found, paths[1:3])
	}
}
