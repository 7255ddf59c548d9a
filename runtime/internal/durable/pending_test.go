package durable_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

func TestAFailedSyncKeepsItsFilesPending(t *testing.T) {
	obstacle := filepath.Join(t.TempDir(), "file")
	err := durable.Replace(obstacle, nil)
	if err != nil {
		t.Fatal(err)
	}
	var pending durable.Pending
	pending.Wrote(filepath.Join(obstacle, "below"), nil)
	for range 2 {
		err = pending.Sync()
		if !errors.Is(err, syscall.ENOTDIR) {
			t.Errorf("got %v, want ENOTDIR", err)
		}
	}
	err = errors.Join(os.Remove(obstacle), pending.Sync())
	if err != nil {
		t.Errorf("a file that is gone needs no sync, but got %v", err)
	}
}
