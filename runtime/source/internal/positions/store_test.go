package positions

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) (store *Store, records []*Record, log string) {
	t.Helper()
	var logged bytes.Buffer
	store, records, err := Open(dir, telemetry.NewComponent("in", slog.New(slog.NewTextHandler(&logged, nil))))
	must(t, err)
	slices.SortFunc(records, func(a, b *Record) int { return strings.Compare(a.Name, b.Name) })
	return store, records, logged.String()
}

func expect(t *testing.T, got []*Record, want ...*Record) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatal(difference)
	}
}

func TestVersion1IsMigratedWholeAndRemovedOnlyOnceThatIsDurable(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "files.json")
	must(t, os.WriteFile(old, []byte(`{"version":1,"files":[
		{"device":1,"inode":2,"name":"a","path":"a.1","offset":21,"line":4,"preamble":"aA==","mark":{"size":21,"digest":"7"}},
		{"device":1,"inode":3,"name":"b.gz","path":"b.gz","offset":90,"line":9,"mark":{"size":30,"digest":"8"},"whole":true}]}`), 0o600))
	store, records, _ := open(t, dir)
	if len(records) != 2 || records[0].ID == records[1].ID || store.IsNew {
		t.Fatalf("got %+v and %+v", records, store)
	}
	packed := content.Mark{Size: 30, Digest: 8}
	expect(t, records, &Record{
		ID: records[0].ID, Name: "a", Home: "a", Path: "a.1", Identity: content.Identity{Device: 1, Inode: 2},
		Print: content.Print{Text: content.Mark{Size: 21, Digest: 7}}, Offset: 21, Line: 4, Preamble: []byte("h"),
	}, &Record{
		ID: records[1].ID, Name: "b.gz", Home: "b", Path: "b.gz", Identity: content.Identity{Device: 1, Inode: 3},
		Print: content.Print{Text: packed, Packed: packed}, Offset: 90, Line: 9, WholeAt: 30,
	})

	obstacle := filepath.Join(dir, ".files.positions")
	must(t, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))
	err := store.Save(records, nil, slices.Values(records))
	if err == nil {
		t.Fatal("the save has not failed")
	}
	_, err = os.Stat(old)
	must(t, err)

	must(t, os.RemoveAll(obstacle))
	must(t, store.Save(records, nil, slices.Values(records)))
	_, err = os.Stat(old)
	if err == nil {
		t.Error("files.json is still there")
	}
	_, again, _ := open(t, dir)
	expect(t, again, records...)
}

func TestChangesAreAppendedAndACutOneIsLeftOut(t *testing.T) {
	dir := t.TempDir()
	store, _, _ := open(t, dir)
	kept := &Record{ID: "1", Name: "not \"UTF-8\" \\ \xff"}
	removed := &Record{ID: "2", Name: "removed"}
	must(t, store.Save(nil, nil, slices.Values([]*Record{kept, removed})))
	kept.Offset = 5
	must(t, store.Save([]*Record{kept}, []string{removed.ID}, nil))
	must(t, store.Save([]*Record{{ID: "3"}}, nil, nil))
	info, err := os.Stat(store.journal.Path)
	must(t, err)
	must(t, os.Truncate(store.journal.Path, info.Size()-1))

	again, records, log := open(t, dir)
	expect(t, records, kept)
	if !strings.Contains(log, "files.positions") || again.IsNew || !again.Began.Equal(store.Began) {
		t.Errorf("got %+v, and the log %q", again, log)
	}
}
