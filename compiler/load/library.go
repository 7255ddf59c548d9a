package load

import (
	"io/fs"
	"os"
	"path/filepath"

	"cuelang.org/go/cue"
	cueload "cuelang.org/go/cue/load"

	"github.com/pipec-dev/pipec/schema"
)

// offerLibrary lets a spec import this pipec's own packages, in place of any copy in its CUE module, and
// also if it has no module.
func offerLibrary(config *cueload.Config) error {
	root := config.Dir
	for ; !isFolder(filepath.Join(root, "cue.mod")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			root = config.Dir
			config.Overlay[filepath.Join(root, "cue.mod", "module.cue")] = cueload.FromString(`module: "pipec.invalid/spec", language: version: "` + cue.LanguageVersion() + `"`)
			break
		}
	}
	return fs.WalkDir(schema.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := schema.Files.ReadFile(name)
		config.Overlay[filepath.Join(root, schema.Folder, name)] = cueload.FromBytes(content)
		return err
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
