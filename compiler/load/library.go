package load

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	cueload "cuelang.org/go/cue/load"

	"github.com/pipec-dev/pipec/schema"
)

// offerLibrary adds pipec's embedded CUE packages to the overlay, so that a spec can import them. They take the place of
// any copy in the spec's CUE module, and a spec without a module gets a made-up one. Each of the parserFiles that is
// not in needed is left empty.
func offerLibrary(config *cueload.Config, needed []string) error {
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
		target := filepath.Join(root, schema.Folder, name)
		isParserFile, _ := path.Match(parserFiles, name) // the pattern is valid
		if isParserFile && !slices.Contains(needed, name) {
			config.Overlay[target] = cueload.FromString("package ready")
			return nil
		}
		content, err := schema.Files.ReadFile(name)
		config.Overlay[target] = cueload.FromBytes(content)
		return err
	})
}

// loadWithLibrary is loadInstance with pipec's packages available. They stay in config's overlay for later loads.
// It loads a second time if the first shows that the spec needs some of the parserFiles.
func loadWithLibrary(argument string, files []string, config *cueload.Config) (*build.Instance, error) {
	err := offerLibrary(config, nil)
	if err != nil {
		return nil, err
	}
	instance := loadInstance(argument, files, *config)
	needed, err := neededParserFiles(instance, schema.Files)
	if err != nil || len(needed) == 0 {
		return instance, err
	}
	err = offerLibrary(config, needed)
	if err != nil {
		return nil, err
	}
	return loadInstance(argument, files, *config), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
