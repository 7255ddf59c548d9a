package load

import (
	"io/fs"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"
)

// The parsers of ready.ocsf are long, and CUE works on all of a package that is imported. This file finds
// those that a spec uses, so that it pays for no others.

const (
	readyPackage = "github.com/pipec-dev/pipec/schema/ready"
	// parserFiles matches the files of the library that stay empty unless a spec needs them.
	parserFiles = "ready/ocsf_*.cue"
	// parsersField is the field of the package that has the parsers.
	parsersField = "ocsf"
)

// parserFile is one of the parserFiles.
type parserFile struct {
	name string
	// parsers names the parsers that the file declares, and fields names its other top-level fields.
	parsers, fields []string
	// uses are the names that it takes from other files.
	uses []string
}

// neededParserFiles gives the parserFiles that a spec may refer to.
func neededParserFiles(instance *build.Instance, library fs.FS) ([]string, error) {
	parsers := usedParsers(instance)
	if len(parsers) == 0 {
		return nil, nil
	}
	names, err := fs.Glob(library, parserFiles)
	if err != nil {
		return nil, err
	}
	var files []parserFile
	for _, name := range names {
		file, err := readParserFile(library, name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}

	var needed, uses []string
	add := func(file parserFile) {
		if !slices.Contains(needed, file.name) {
			needed = append(needed, file.name)
			uses = append(uses, file.uses...)
		}
	}
	for _, parser := range parsers {
		isDeclared := false
		for _, file := range files {
			if slices.Contains(file.parsers, parser) {
				isDeclared = true
				add(file)
			}
		}
		// The spec computes the name, or has misspelt it and is to be told the nearest.
		if !isDeclared {
			return names, nil
		}
	}
	for i := 0; i < len(uses); i++ {
		for _, file := range files {
			if slices.Contains(file.fields, uses[i]) {
				add(file)
			}
		}
	}
	return needed, nil
}

// usedParsers gives each NAME of a ready.ocsf.NAME in a spec and its imports. It gives "" for a use of
// the package that may lead to any parser, such as a loop over ready.ocsf.
func usedParsers(instance *build.Instance) []string {
	var parsers []string
	for _, used := range selections(instance) {
		isAnotherField := len(used.fields) > 0 && labelName(used.fields[0]) != parsersField
		switch {
		case used.importPath != readyPackage || isAnotherField:
		case len(used.fields) > 1:
			parsers = append(parsers, labelName(used.fields[1]))
		default:
			parsers = append(parsers, "")
		}
	}
	return parsers
}

func readParserFile(library fs.FS, name string) (parserFile, error) {
	file := parserFile{name: name}
	content, err := fs.ReadFile(library, name)
	if err != nil {
		return file, err
	}
	parsed, err := parser.ParseFile(name, content)
	if err != nil {
		return file, err
	}
	for _, reference := range parsed.Unresolved {
		file.uses = append(file.uses, reference.Name)
	}
	for _, field := range fieldsAmong(parsed.Decls) {
		label := labelName(field.Label)
		parsers, isStruct := field.Value.(*ast.StructLit)
		if label != parsersField || !isStruct {
			file.fields = append(file.fields, label)
			continue
		}
		for _, each := range fieldsAmong(parsers.Elts) {
			file.parsers = append(file.parsers, labelName(each.Label))
		}
	}
	return file, nil
}

func fieldsAmong(declarations []ast.Decl) []*ast.Field {
	var fields []*ast.Field
	for _, declaration := range declarations {
		field, isField := declaration.(*ast.Field)
		if isField {
			fields = append(fields, field)
		}
	}
	return fields
}
