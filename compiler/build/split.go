package build

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
)

// largeFunction is the size in bytes from which a parser gets a package of its own. A smaller one compiles in less time
// than the go command needs to find a package in its cache.
const largeFunction = 4 << 10

// split gives the files that a generated program is compiled from, by their paths in the module. Each large parser
// gets a package of its own, so that Go's cache spares those that an edit has not touched.
func split(source []byte) (map[string]string, error) {
	f, err := parseSource(string(source))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	var rest []*declaration
	var partImports []string
	for _, d := range f.declarations {
		needs, isMovable := f.movable(d)
		if !isMovable {
			rest = append(rest, d)
			continue
		}
		name := d.names[0] + "_part" // generated names have no underscore
		folder := path.Join(mainPackage, strings.ToLower(name)+fmt.Sprint(f.ordinal(name)))
		exported := &declaration{text: "var Function = " + d.names[0]}
		files[path.Join(folder, "part.go")] = f.text("part", nil, append(needs, exported))
		partImports = append(partImports, fmt.Sprintf("%s %q", name, path.Join(modulePath, folder)))
		rest = append(rest, &declaration{text: fmt.Sprintf("var %s = %s.Function", d.names[0], name)})
	}
	files[path.Join(mainPackage, "main.go")] = f.text("main", partImports, rest)
	return files, nil
}

// sourceFile is a generated program, taken apart.
type sourceFile struct {
	declarations []*declaration
	byName       map[string]*declaration
	// imports has the text of each import, by the name of its package.
	imports map[string]string
	// folders counts the uses of each folder name, in lower case.
	folders map[string]int
}

// declaration is a top-level declaration.
type declaration struct {
	text  string
	names []string
	// uses has the identifiers in it, and qualifiers those that stand before a dot.
	uses, qualifiers []string
	isFunction       bool
	// isCopyable says that a copy in another package is as good as the original.
	isCopyable bool
}

func parseSource(source string) (*sourceFile, error) {
	parsed, err := parser.ParseFile(token.NewFileSet(), "main.go", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f := &sourceFile{byName: map[string]*declaration{}, imports: map[string]string{}, folders: map[string]int{}}
	textOf := func(node ast.Node) string { return source[node.Pos()-parsed.FileStart : node.End()-parsed.FileStart] }
	for _, imported := range parsed.Imports {
		name := path.Base(strings.Trim(imported.Path.Value, `"`))
		if imported.Name != nil {
			name = imported.Name.Name
		}
		f.imports[name] = textOf(imported)
	}
	for _, node := range parsed.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			isPlain := node.Recv == nil
			d := &declaration{text: textOf(node), isFunction: isPlain, isCopyable: isPlain}
			if isPlain {
				d.names = []string{node.Name.Name}
			}
			f.add(d, node)
		case *ast.GenDecl:
			f.addGroup(node, textOf)
		}
	}
	return f, nil
}

// addGroup adds a group of constants or types as one declaration, since constants may depend on iota, and each variable
// as a declaration of its own. A variable without a value cannot be copied: wire sets it at start-up, and would not set
// the copy.
func (f *sourceFile) addGroup(group *ast.GenDecl, textOf func(ast.Node) string) {
	whole := &declaration{text: textOf(group), isCopyable: group.Tok == token.CONST}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			whole.names = append(whole.names, spec.Name.Name)
		case *ast.ValueSpec:
			whole.names = append(whole.names, spec.Names[0].Name)
			if group.Tok == token.VAR {
				f.add(&declaration{text: "var " + textOf(spec), names: []string{spec.Names[0].Name}, isCopyable: spec.Values != nil}, spec)
			}
		}
	}
	if group.Tok == token.CONST || group.Tok == token.TYPE {
		f.add(whole, group)
	}
}

func (f *sourceFile) add(d *declaration, node ast.Node) {
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			d.uses = append(d.uses, node.Name)
		case *ast.SelectorExpr:
			if qualifier, isName := node.X.(*ast.Ident); isName {
				d.qualifiers = append(d.qualifiers, qualifier.Name)
			}
		}
		return true
	})
	f.declarations = append(f.declarations, d)
	for _, name := range d.names {
		f.byName[name] = d
	}
}

// movable gives a large parser with all the declarations that it needs, if those can be copied.
func (f *sourceFile) movable(function *declaration) (needs []*declaration, isMovable bool) {
	if !function.isFunction || len(function.text) < largeFunction || !strings.HasPrefix(function.names[0], "parse") {
		return nil, false
	}
	needs = []*declaration{function}
	for i := 0; i < len(needs); i++ {
		if !needs[i].isCopyable {
			return nil, false
		}
		for _, name := range needs[i].uses {
			if needed := f.byName[name]; needed != nil && !slices.Contains(needs, needed) {
				needs = append(needs, needed)
			}
		}
	}
	return needs, true
}

// ordinal numbers the names that differ only in case, since on some file systems they would share a folder.
func (f *sourceFile) ordinal(name string) int {
	f.folders[strings.ToLower(name)]++
	return f.folders[strings.ToLower(name)]
}

// text gives a Go file with the imports that its declarations use.
func (f *sourceFile) text(packageName string, moreImports []string, declarations []*declaration) string {
	imports := map[string]bool{}
	var body strings.Builder
	for _, d := range declarations {
		body.WriteString(d.text + "\n\n")
		for _, name := range d.qualifiers {
			imports[f.imports[name]] = true
		}
	}
	lines := slices.Concat(slices.Sorted(maps.Keys(imports)), moreImports)
	return fmt.Sprintf("package %s\n\nimport (\n%s\n)\n\n%s", packageName, strings.Join(lines, "\n"), body.String())
}
