package spool

import "testing"

// Package internal/simulation tests whole buffers, on a simulated disk.

func TestARemovedSegmentIsNotReadOrWrittenThroughItsOldHandle(t *testing.T) {
	disk := &folder{path: t.TempDir()}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, content := range []string{"old", "new"} {
		must(disk.Append("1.spool", []byte(content)))
		must(disk.Sync())
		got := make([]byte, len(content))
		must(disk.ReadAt("1.spool", got, 0))
		if string(got) != content {
			t.Errorf("read %q, want %q", got, content)
		}
		must(disk.Remove("1.spool"))
	}
	sizes, err := disk.List()
	if err != nil || len(sizes) != 0 {
		t.Errorf("the folder has %v, %v", sizes, err)
	}
}
