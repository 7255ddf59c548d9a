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
	f := follower{Source: &Source{host: &driver.Host{Component: component}}}
	file := func(first, last, count uint64) journalFile {
		return journalFile{header: header{First: first, Last: last, Count: count}}
	}
	for name, each := range map[string]struct {
		own, other []journalFile
		history    uint64
		lost       int64
	}{
		"deleted":                        {own: []journalFile{file(16, 20, 5)}, lost: 5},
		"deleted, beside another host":   {own: []journalFile{file(16, 20, 5)}, other: []journalFile{file(1, 30, 30)}, lost: 5},
		"deleted before the first start": {own: []journalFile{file(1, 10, 10), file(16, 20, 5)}, history: 20},
		"damaged before the first start": {own: []journalFile{file(1, 20, 20)}, history: 20, lost: 5},
		"in a user's series":             {own: []journalFile{file(1, 20, 15)}, other: []journalFile{file(11, 15, 5)}},
		"in a file that is not listed":   {own: []journalFile{file(1, 20, 15)}, lost: 5},
	} {
		before := component.Counter("lost_entries").Count()
		found := listing{series: map[string][]journalFile{"a": each.own, "b": each.other}}
		f.reportGap(&progress{series: "a", read: 10, history: each.history}, 16, found)
		lost := component.Counter("lost_entries").Count() - before
		if lost != each.lost {
			t.Errorf("%s: %d are lost; want %d", name, lost, each.lost)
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
