package store

import (
	"testing"
	"time"
)

func TestABoundIsATimeADateOrAnAge(t *testing.T) {
	now := time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC)
	want := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"2026-03-01", "2026-03-01 00:00:00", "2026-03-01T01:00:00+01:00", "32h", "-1d8h"} {
		got, err := parseBound("since", text, now)
		if err != nil || !got.Equal(want) {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
	_, err := parseBound("since", "yesterday", now)
	if err == nil {
		t.Error("a word is taken for a time")
	}
}
