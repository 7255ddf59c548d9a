package load

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/schema"
)

// Found is a spec that Find has come upon.
type Found struct {
	Path string
	// tagWords has the words in its @tag and @if attributes.
	tagWords []string
}

// Takes reports whether the spec mentions a tag, which is given as key=value or as one word.
func (f Found) Takes(tag string) bool {
	key, _, _ := strings.Cut(tag, "=")
	return slices.Contains(f.tagWords, key)
}

// Find gives the specs in a folder and below it, by their syntax alone. It passes over libraries, and over the
// folders that hold other people's files or are hidden.
func Find(root string) (specs []Found, err error) {
	// With the separator, a root that is a symbolic link is followed.
	root += string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if path != root && isPassedOver(entry.Name()) {
			return fs.SkipDir
		}
		specs = append(specs, specsIn(filepath.Clean(path))...)
		return nil
	})
	return specs, err
}

func isPassedOver(folder string) bool {
	isHidden := strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_")
	return isHidden || slices.Contains([]string{"cue.mod", "testdata", "vendor", "node_modules"}, folder)
}

// specsIn gives the specs in one folder. That is usually the folder as a whole. But if it has several files that are
// each a complete spec, and that share no package clause, each file is a spec.
func specsIn(folder string) []Found {
	var starts []Found
	var tagWords []string
	wholes := 0
	packages := map[string]int{}
	for _, path := range cueFiles(folder) {
		name := filepath.Base(path)
		if name == schema.BindingFile || strings.HasPrefix(name, "_") {
			continue
		}
		file := glanceAt(path)
		tagWords = append(tagWords, file.tagWords...)
		packages[file.packageName]++
		if file.isUnclear || file.keys["sources"] || file.keys["pipelines"] || file.keys["tests"] {
			starts = append(starts, Found{path, file.tagWords})
		}
		isWhole := file.keys["sources"] && file.keys["pipelines"] && file.keys["sinks"]
		if isWhole || file.isUnclear {
			wholes++
		}
	}
	sharesPackage := false
	for name, files := range packages {
		sharesPackage = sharesPackage || name != "" && files > 1
	}
	switch {
	case starts == nil:
		return nil
	case wholes > 1 && wholes == len(starts) && !sharesPackage:
		return starts
	}
	return []Found{{folder, tagWords}}
}

// glance is what can be told about a file from its syntax, without evaluating it.
type glance struct {
	packageName string
	// keys has the keys at its top level.
	keys     map[string]bool
	tagWords []string
	// isUnclear says that it may have any key: it embeds a value, or cannot be parsed.
	isUnclear bool
}

func glanceAt(path string) glance {
	text, err := diag.ReadSource(path)
	if err != nil {
		return glance{isUnclear: true}
	}
	file, err := parser.ParseFile(path, text)
	if err != nil {
		return glance{isUnclear: true}
	}
	g := glance{packageName: file.PackageName(), keys: map[string]bool{}}
	g.addKeys(file.Decls)
	ast.Walk(file, nil, func(node ast.Node) {
		attribute, isAttribute := node.(*ast.Attribute)
		if !isAttribute {
			return
		}
		name, body := attribute.Split()
		if name == "tag" || name == "if" {
			g.tagWords = append(g.tagWords, strings.FieldsFunc(body, endsTagWord)...)
		}
	})
	return g
}

func endsTagWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,=|&!()"`, r) }

func (g *glance) addKeys(declarations []ast.Decl) {
	for _, declaration := range declarations {
		switch declaration := declaration.(type) {
		case *ast.Field:
			g.keys[labelName(declaration.Label)] = true
		case *ast.Comprehension:
			g.addKeys(firstStruct(declaration.Value).Elts)
		case *ast.EmbedDecl:
			g.isUnclear = true
		}
	}
}
