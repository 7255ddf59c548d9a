package starter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/starter"
)

func TestEachStarterIsNamedForItsFolderAndPinsOnlyAReleasedVersion(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "My Logs!")
	for _, name := range starter.Names {
		for version, pinned := range map[string]string{"v1.2.3": "@v1.2.3", "v1.2.3+dirty": "@latest", "(devel)": "@latest"} {
			files, err := starter.Files(folder, name, version)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(string(files["spec.cue"]), `name: "my-logs"`) {
				t.Errorf("the starter %s is\n%s", name, files["spec.cue"])
			}
			if !strings.Contains(string(files[".github/workflows/pipec.yml"]), pinned) {
				t.Errorf("for %s, the workflow lacks %s", version, pinned)
			}
		}
	}
}

func TestAFoldersOwnFilesAreKept(t *testing.T) {
	folder := t.TempDir()
	create := func(name string) {
		err := os.WriteFile(filepath.Join(folder, name), nil, 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	create(".gitignore")
	files, err := starter.Files(folder, "file", "")
	if err != nil || files[".gitignore"] != nil {
		t.Errorf("the .gitignore would be replaced, or: %v", err)
	}
	create("spec.cue")
	_, err = starter.Files(folder, "file", "")
	if err == nil {
		t.Error("a folder with a spec is accepted")
	}
}
