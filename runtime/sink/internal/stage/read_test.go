package stage

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAStagedFileThatIsCutAnywhereGivesItsWholeLines(t *testing.T) {
	const key, lines = "logs/a.ndjson", "{\"n\":1}\n{\"n\":2}\n"
	label := string(labelLine(key))
	path := filepath.Join(t.TempDir(), "a.staged")
	for size := range len(label+lines) + 1 {
		content := (label + lines)[:size]
		err := os.WriteFile(path, []byte(content), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		err = Read(path, func(gotKey string, from io.Reader) error {
			if gotKey != key {
				t.Errorf("the key is %q", gotKey)
			}
			_, err := io.Copy(&got, from)
			return err
		})
		wholeLines := content[:strings.LastIndex(content, "\n")+1]
		want := strings.TrimPrefix(wholeLines, label)
		if err != nil || got.String() != want {
			t.Errorf("cut at %d: got %q, %v; want %q", size, got.String(), err, want)
		}
	}
}
