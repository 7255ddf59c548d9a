package state_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) (sections []string, lost int64) {
	c := telemetry.NewComponent("pipelines.a", quiet)
	must(t, state.NewJournal(path, "test", 1).Read(c, func(section []byte) bool {
		sections = append(sections, string(section))
		return true
	}))
	return sections, c.Status().Lost["state_sections"]
}

func TestAJournalSurvivesACutOrAChangeAtAnyByte(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "journal")
	journal, want := state.NewJournal(path, "test", 1), []string{"first", "second", "third"}
	must(t, journal.Rewrite(func(add func([]byte)) { add([]byte(want[0])) }))
	must(t, journal.Append([]byte(want[1])))
	err := journal.AppendIf([]byte("taken back"), func() error { return os.ErrInvalid })
	if !errors.Is(err, os.ErrInvalid) {
		t.Fatal(err)
	}
	must(t, journal.Append([]byte(want[2])))
	content, err := os.ReadFile(path)
	must(t, err)
	for size := range len(content) + 1 {
		must(t, os.WriteFile(path, content[:size], 0o600))
		if got, _ := read(t, path); !slices.Equal(got, want[:len(got)]) || size == len(content) && len(got) != len(want) {
			t.Fatalf("cut at %d, it has %q", size, got)
		}
	}
	for at := len("pipec test 1\n"); at < len(content); at++ {
		changed := slices.Clone(content)
		changed[at]++
		must(t, os.WriteFile(path, changed, 0o600))
		if got, lost := read(t, path); len(got) != len(want)-1 || lost != 1 {
			t.Fatalf("changed at %d, it has %q, and %d are reported", at, got, lost)
		}
	}
}

func TestAJournalOfALaterVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	must(t, state.NewJournal(path, "test", 2).Rewrite(func(func([]byte)) {}))
	err := state.NewJournal(path, "test", 1).Reread(func([]byte) {})
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("the error is %v", err)
	}
}

func countingFolder(path string) *state.Folder {
	folder := state.NewFolder(path)
	folder.Claim("pipelines.a", state.Windows)
	return folder
}

func TestALedgerPassesOverEachCountedEventOnceAndForgetsWhatIsSaved(t *testing.T) {
	at := func(folder *state.Folder, place uint32) *event.Event {
		return &event.Event{Origin: &event.Origin{Input: folder.Input("file"), Start: 100}, Shift: place}
	}
	before := countingFolder("")
	ledger := before.NewLedger()
	var marks state.Marks
	for _, place := range []uint32{1, 9, 5, 5} {
		marks.Add(at(before, place))
	}
	ledger.Add(marks)
	before.Input("file").Saved(102)

	after := countingFolder("")
	loaded := after.NewLedger()
	loaded.Load(&frame.Reader{Rest: ledger.Append(nil)})
	marker := loaded.NewMarker()
	var replays []bool
	for _, place := range []uint32{1, 5, 7, 5, 5, 9, 10} {
		replays = append(replays, marker.IsReplay(at(after, place)))
	}
	if want := []bool{false, true, false, true, false, true, false}; !slices.Equal(replays, want) {
		t.Errorf("got %v, want %v", replays, want)
	}
}

func TestRenamingMergesWhatCanBeAndRefusesToOverwriteEvents(t *testing.T) {
	for name, c := range map[string]struct{ heirsFile, wantError string }{
		"other objects": {"b.staged", ""},
		"the same name": {"a.staged", "cannot take over"},
	} {
		folder := state.NewFolder(t.TempDir())
		folder.Claim("sinks.new", state.Staged)
		for _, path := range []string{"sinks.old/a.staged", "sinks.new/" + c.heirsFile} {
			must(t, os.MkdirAll(filepath.Join(folder.Path, filepath.Dir(path)), 0o700))
			must(t, os.WriteFile(filepath.Join(folder.Path, path), []byte("label\n{}\n"), 0o600))
		}
		_, err := folder.Open(state.Changes{Renamed: []state.Rename{{Old: "sinks.old", New: "sinks.new"}}}, quiet)
		left, _ := filepath.Glob(filepath.Join(folder.Path, "*", "*.staged"))
		if (err == nil) != (c.wantError == "") || !strings.Contains(fmt.Sprint(err), c.wantError) || len(left) != 2 {
			t.Errorf("%s: the error is %v, and the files are %v", name, err, left)
		}
	}
}
