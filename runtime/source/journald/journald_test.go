package journald

import (
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func TestGapsInASeriesAreCounted(t *testing.T) {
	component := &telemetry.Component{Log: slog.New(slog.NewTextHandler(io.Discard, nil))}
	f := follower{Source: &Source{host: &driver.Host{Component: component}}, numbers: map[string]uint64{"s=a": 9}, since: 100}
	for _, each := range []struct {
		cursor       cursor
		microseconds int64
		isLastGone   bool
		lost         int64
	}{
		{"s=a;i=a;b=1", 100, true, 0},
		{"s=b;i=50;b=1", 100, false, 0},
		{"s=a;i=10;b=1", 100, false, 5},
		{"s=b;i=60;b=1", 99, false, 5},
	} {
		f.reportGap(&entry{cursor: each.cursor, microseconds: each.microseconds}, each.isLastGone)
		lost := component.Counter("lost_entries").Count() + component.Counter("lost_cursors").Count()
		if lost != each.lost {
			t.Errorf("after %s, %d are lost; want %d", each.cursor, lost, each.lost)
		}
	}
}

func TestUnitsMatchByNameOrGlob(t *testing.T) {
	filter, err := newUnitFilter([]string{"ssh", "org.example", "*.timer", `a\x2db.mount`})
	if err != nil {
		t.Fatal(err)
	}
	for unit, want := range map[string]bool{"ssh.service": true, "org.example.service": true, "a.timer": true, `a\x2db.mount`: true, "ssh.socket": false, "": false} {
		if filter.wants(unit) != want {
			t.Errorf("%q: want %v", unit, want)
		}
	}
}

func FuzzEachEntryIsAnEvent(f *testing.F) {
	f.Add("__CURSOR=s=a;i=1\nMESSAGE\n\x03\x00\x00\x00\x00\x00\x00\x00a\n\xff\nA=1\nA=2\nPRIORITY=3\n\n")
	f.Fuzz(func(t *testing.T, export string) {
		entries := newExportReader(strings.NewReader(export), 64)
		var e entry
		for entries.next(&e) == nil {
			event := e.appendEvent(nil, e.unit())
			if !json.Valid(event) || !utf8.Valid(event) || e.cursor == "" {
				t.Fatalf("%q became %q", export, event)
			}
		}
	})
}
