// Package load turns a CUE file or package into a model.Spec, and reports what breaks the schema.
// No cue.Value leaves it.
package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	cueload "cuelang.org/go/cue/load"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/schema"
)

// loader holds what the parts of one spec share.
type loader struct {
	diags  diag.List
	syntax *syntax
	// faults counts what was left out of the model, whenever it was reported.
	faults int
}

// Spec loads the file or folder at path, with CUE's key=value tags. The spec is nil if it is not valid CUE.
// An error means that there was no spec to look at.
func Spec(path string, tags []string) (*model.Spec, diag.List, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := os.Stat(absolute)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, nil, fmt.Errorf("cannot read the spec %s: %w", path, pathError.Err)
	}
	config, argument, name := &cueload.Config{Dir: absolute, Tags: tags}, ".", filepath.Base(absolute)
	files := []string{absolute}
	switch {
	case info.IsDir():
		if files = cueFiles(absolute); files == nil {
			return nil, nil, fmt.Errorf("the folder %s has no .cue file", path)
		}
	case filepath.Ext(name) != ".cue":
		return nil, nil, fmt.Errorf("%s is not a spec, which is a .cue file or a folder of them", path)
	default:
		config.Dir, argument, name = filepath.Dir(absolute), "./"+name, strings.TrimSuffix(name, ".cue")
	}
	config.Overlay = map[string]cueload.Source{}
	for _, file := range files {
		text, err := diag.ReadSource(file)
		if err != nil {
			return nil, nil, err
		}
		// CUE's tools get the schema through this file. Here it would only replace good messages by CUE's own.
		if filepath.Base(file) == schema.BindingFile && info.IsDir() {
			text = "@ignore()\n" + text
		}
		config.Overlay[file] = cueload.FromString(text)
	}
	if err := offerLibrary(config); err != nil {
		return nil, nil, err
	}

	instance := cueload.Instances([]string{argument}, config)[0]
	if _, noPackage := errors.AsType[*cueload.NoFilesError](instance.Err); noPackage {
		config.Package = "_"
		instance = cueload.Instances([]string{argument}, config)[0]
	}
	return evaluate(instance, name, newSyntax(instance, filepath.IsAbs(path), files[0]))
}

func cueFiles(folder string) (files []string) {
	entries, _ := os.ReadDir(folder) // a folder that cannot be read has none
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".cue" && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

func evaluate(instance *build.Instance, name string, syntax *syntax) (*model.Spec, diag.List, error) {
	l := &loader{syntax: syntax}
	if instance.Err != nil {
		if !l.reportCUE(instance.Err, diag.Syntax, diag.Pos{}) {
			return nil, nil, instance.Err
		}
		return nil, l.diags, nil
	}
	value := cuecontext.New().BuildInstance(instance)
	root := l.read(value, nil, "")
	if !l.hasValue(root) {
		return nil, l.diags, nil
	}
	spec := l.spec(root, name)
	// What is left are conflicts in hidden fields that nothing uses.
	if err := value.Err(); err != nil && !l.diags.HasErrors() {
		l.reportCUE(err, diag.Schema, root.pos)
	}
	return spec, l.diags, nil
}
