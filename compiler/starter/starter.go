// Package starter gives the files that pipec init writes.
package starter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"cuelang.org/go/cue"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/pipec-dev/pipec/schema"
	"github.com/pipec-dev/pipec/templates"
)

// Names are the starters; the first is the default.
var Names = []string{"file", "hec", "kafka", "kubernetes", "pubsub", "s3"}

// Schema gives the copy of the schema that CUE's own tools read.
func Schema() map[string][]byte {
	files := map[string][]byte{}
	for _, pattern := range []string{"*.cue", "*/*"} {
		names, _ := fs.Glob(schema.Files, pattern) // the patterns are valid, and the files embedded
		for _, name := range names {
			files[path.Join(schema.Folder, name)], _ = schema.Files.ReadFile(name)
		}
	}
	return files
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Files gives the files of a starter for the folder dir, by their relative paths. It refuses a folder that has a
// spec.cue. Other files that the folder has are left out, except for the copy of the schema, which is always renewed.
func Files(dir, starter, version string) (map[string][]byte, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if exists(filepath.Join(dir, "spec.cue")) {
		return nil, fmt.Errorf("%s already exists", filepath.Join(dir, "spec.cue"))
	}
	if !semver.IsValid(version) || module.IsPseudoVersion(version) || semver.Build(version) != "" {
		version = "latest"
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "-"), "-")
	values := map[string]string{"Name": cmp.Or(name, "pipeline"), "Version": version, "Language": cue.LanguageVersion()}
	// A starter is a source for the shared spec, or else a folder with a spec of its own.
	folder := "starters/" + starter
	source, err := templates.Files.ReadFile(folder + ".cue")
	if err == nil {
		folder = "starters/shared"
		values["Source"] = string(source)
	}
	files := Schema()
	return files, errors.Join(render(files, "starters/common", dir, values), render(files, folder, dir, values))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// render adds the templates in a folder to files, except those that dir already has.
func render(files map[string][]byte, folder, dir string, values map[string]string) error {
	return fs.WalkDir(templates.Files, folder, func(name string, entry fs.DirEntry, err error) error {
		target := strings.TrimPrefix(name, folder+"/")
		if err != nil || entry.IsDir() || exists(filepath.Join(dir, target)) {
			return err
		}
		var text bytes.Buffer
		parsed := template.Must(template.New(path.Base(name)).Delims("[[", "]]").ParseFS(templates.Files, name))
		err = parsed.Execute(&text, values)
		files[target] = text.Bytes()
		return err
	})
}
