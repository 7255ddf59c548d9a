package times_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestWithOffsetChangesOnlyTimesThatLackOne(t *testing.T) {
	for _, test := range []struct{ text, zone, added string }{
		{"2026-07-01T01:30:00", "Europe/Berlin", "+02:00"},
		{"2024-02-29 01:30:00.25", "America/St_Johns", "-03:30"},
		{"2026-07-01t01:30:00", "Asia/Kathmandu", "+05:45"},
		{"2026-07-01 1:30:00", "Europe/Berlin", "+02:00"},
		{"2026-07-01 1:30:00Z", "Europe/Berlin", ""},
		{"2026-07-01T01:30:00", "", ""},
		{"2026-07-01T01:30:00Z", "Europe/Berlin", ""},
		{"2026-07-01T01:30:00.5-0100", "Europe/Berlin", ""},
		{"2026-02-30T01:30:00", "Europe/Berlin", ""},
		{"2026-07-01T01:30:00 started", "Europe/Berlin", ""},
		{"2026-07-01", "Europe/Berlin", ""},
	} {
		c := &value.Context{}
		got, _ := c.Text(times.WithOffset(c, value.String(test.text), value.String(test.zone)))
		if got != test.text+test.added {
			t.Errorf("%q in %q gives %q", test.text, test.zone, got)
		}
	}
}
