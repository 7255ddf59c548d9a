package find_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/runtime/source/internal/find"
)

func TestPatternsGiveTheirFilesButNotTheProgramsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"b.log", "a.log", "a[1].log", "deep/er/c.log", "state/d.log"} {
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	err := errors.Join(os.Symlink("..", "deep/up"), os.Symlink("state/d.log", "link"))
	if err != nil {
		t.Fatal(err)
	}
	finder := find.New("state", func(folder string, err error) { t.Errorf("%s: %v", folder, err) })
	for pattern, want := range map[string][]string{
		"?.log":         {"a.log", "b.log"},
		"a[1].log":      {"a[1].log"},
		"deep/**/*.log": {"deep/er/c.log"},
		"none/*":        nil,
	} {
		got := finder.Expand(pattern)
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", pattern, got, want)
		}
	}
	for path, want := range map[string]error{"a.log": nil, "state/d.log": find.ErrInStateFolder, "link": find.ErrInStateFolder} {
		_, err := finder.Inspect(path)
		if !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", path, err, want)
		}
	}
}

func TestAnExclusionWithoutASlashIsForTheName(t *testing.T) {
	exclusions := find.Exclusions{"*.tmp", "./logs/debug/**"}
	for path, want := range map[string]bool{"logs/x/a.tmp": true, "logs/debug/x/a.log": true, "logs/a.log": false, "old/logs/debug/a": false} {
		if exclusions.Match(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
