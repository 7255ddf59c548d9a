// Package load turns a CUE file or package into a model.Spec, and reports what breaks the schema.
// No cue.Value leaves it.
package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	cueload "cuelang.org/go/cue/load"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/sigma"
	"github.com/pipec-dev/pipec/schema"
)

// loader holds what the parts of one spec share.
type loader struct {
	diags       diag.List
	syntax      *syntax
	dependences *dependences
	shaper      *shaper
	// faults counts the parts that were left out of the model. It also counts one whose diagnostic is a duplicate.
	faults int
	// locals counts the locals so far, to give each a unique ID.
	locals int
	// ruleSets has the Sigma rules so far, by the options that chose them.
	ruleSets  map[string]*sigma.Set
	ruleGlobs []model.RuleGlob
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
	config := &cueload.Config{Dir: absolute, Tags: tags}
	argument := "."
	name := filepath.Base(absolute)
	files := []string{absolute}
	switch {
	case info.IsDir():
		files = cueFiles(absolute)
		if files == nil {
			return nil, nil, fmt.Errorf("the folder %s has no .cue file", path)
		}
	case filepath.Ext(name) != ".cue":
		return nil, nil, fmt.Errorf("%s is not a spec, which is a .cue file or a folder of them", path)
	default:
		config.Dir = filepath.Dir(absolute)
		argument = "./" + name
		name = strings.TrimSuffix(name, ".cue")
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
	instance, err := loadWithLibrary(argument, files, config)
	if err != nil {
		return nil, nil, err
	}
	// If the spec loads without its tags, the tags are at fault, and the untagged spec shows what they should be.
	config.Tags = nil
	if instance.Err != nil && len(tags) > 0 {
		untagged := loadInstance(argument, files, *config)
		if untagged.Err == nil {
			return nil, nil, tagError(untagged, tags, instance.Err)
		}
	}
	syntax := newSyntax(instance, filepath.IsAbs(path), files[0])
	spec, diags, err := evaluate(instance, name, syntax)
	if diags.HasErrors() && instance.Err == nil && len(tags) > 0 {
		config.Tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return strings.Contains(tag, "=") })
		causes := badTagValues(loadInstance(argument, files, *config), tags, syntax)
		if causes != nil {
			return nil, causes, nil
		}
	}
	return spec, append(diags, leftOut(instance, syntax)...), err
}

// loadInstance loads the file or the folder that argument names. files are the .cue files of that.
func loadInstance(argument string, files []string, config cueload.Config) *build.Instance {
	instance := cueload.Instances([]string{argument}, &config)[0]
	if _, noPackage := errors.AsType[*cueload.NoFilesError](instance.Err); !noPackage {
		return instance
	}
	// CUE finds the imports of files without a package clause only if they are named one by one.
	var named []string
	for _, file := range files {
		name := filepath.Base(file)
		isSkipped := strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_test.cue") || strings.HasSuffix(name, "_tool.cue")
		if !isSkipped && name != schema.BindingFile {
			named = append(named, "./"+name)
		}
	}
	if named == nil {
		return instance
	}
	return cueload.Instances(named, &config)[0]
}

// leftOut warns of the files that CUE passes over in a folder where others have a package clause.
func leftOut(instance *build.Instance, syntax *syntax) (diags diag.List) {
	for _, file := range instance.IgnoredFiles {
		if file.ExcludeReason == nil || !strings.Contains(file.ExcludeReason.Error(), "no package name") {
			continue
		}
		start := diag.Pos{File: syntax.fileName(file.Filename), Line: 1, Column: 1}
		warning := diags.Warnf(diag.Unused, start, "this file is no part of the spec, since it lacks the package clause that the others have")
		warning.Help = "start it with: package " + instance.PkgName
	}
	return diags
}

// allFiles gives the parsed files of a spec and of the packages that it imports.
func allFiles(instance *build.Instance) (files []*ast.File) {
	for _, each := range instance.Dependencies() {
		files = append(files, each.Files...)
	}
	return append(files, instance.Files...)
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

// evaluate has CUE evaluate a loaded instance, and builds the model from the result. name is the spec's default name.
func evaluate(instance *build.Instance, name string, syntax *syntax) (*model.Spec, diag.List, error) {
	l := &loader{syntax: syntax, ruleSets: map[string]*sigma.Set{}}
	if instance.Err != nil {
		isReported := l.reportCUE(instance.Err, diag.Syntax, diag.Pos{})
		if !isReported {
			return nil, nil, instance.Err
		}
		return nil, l.diags, nil
	}
	l.checkAttributes(instance)
	declareStructs(instance)
	l.dependences = markDependences(instance)
	value := cuecontext.New().BuildInstance(instance)
	root := l.read(value, nil, "")
	if !l.hasValue(root) {
		l.suggestImported(instance)
		return nil, l.diags, nil
	}
	l.nameGenerated(root)
	l.shaper = l.typeShaper(instance, value, root.get("topics"))
	spec := l.spec(root, name)
	spec.RuleGlobs = l.ruleGlobs
	// An error that has not been reported by now is a conflict in a hidden field that nothing uses.
	err := value.Err()
	if err != nil && !l.diags.HasErrors() {
		l.reportCUE(err, diag.Schema, root.pos)
	}
	l.suggestImported(instance)
	return spec, l.diags, nil
}
