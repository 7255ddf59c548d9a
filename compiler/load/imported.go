package load

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// undefinedField starts CUE's message about a name that a struct or a package lacks.
const undefinedField = "undefined field"

// selection is a use of an imported package, such as ready.ocsf.zeek.
type selection struct {
	importPath string
	// fields are selected after the package's name.
	fields []ast.Label
}

// selections gives each use of an imported package in a spec and its imports.
func selections(instance *build.Instance) []selection {
	var found []selection
	visit := func(node ast.Node) bool {
		var fields []ast.Label
		for {
			selector, isSelector := node.(*ast.SelectorExpr)
			if !isSelector {
				break
			}
			fields = slices.Insert(fields, 0, selector.Sel)
			node = selector.X
		}
		importPath := importedAs(node)
		if importPath == "" {
			return true
		}
		found = append(found, selection{importPath: importPath, fields: fields})
		return false
	}
	for _, file := range allFiles(instance) {
		if slices.ContainsFunc(file.Decls, isImport) {
			ast.Walk(file, visit, nil)
		}
	}
	return found
}

func isImport(declaration ast.Decl) bool {
	_, is := declaration.(*ast.ImportDecl)
	return is
}

// importedAs gives the path of the package that a node names, or "".
func importedAs(node ast.Node) string {
	name, isName := node.(*ast.Ident)
	if !isName {
		return ""
	}
	spec, isImported := name.Node.(*ast.ImportSpec)
	if !isImported {
		return ""
	}
	return ast.ParseImportPath(labelName(spec.Path)).Path
}

// labelName gives the name of a label, or "" for a computed one.
func labelName(label ast.Label) string {
	name, _, _ := ast.LabelName(label)
	return name
}

// suggestImported adds the nearest name to each of CUE's errors about a field that an imported package lacks.
func (l *loader) suggestImported(instance *build.Instance) {
	for i := range l.diags {
		mistake := &l.diags[i]
		if !strings.HasPrefix(mistake.Message, undefinedField) {
			continue
		}
		for _, used := range selections(instance) {
			at := slices.IndexFunc(used.fields, func(field ast.Label) bool { return l.syntax.pos(field.Pos()).Compare(mistake.Pos) == 0 })
			if at >= 0 {
				suggestName(mistake, labelName(used.fields[at]), declaredNames(instance, used.importPath, used.fields[:at]))
			}
		}
	}
}

// maxListedNames is the most that a help lists.
const maxListedNames = 20

func suggestName(mistake *diag.Diagnostic, name string, names []string) {
	mistake.Pos.Length = len(name)
	nearest, isNear := diag.Nearest(name, names)
	switch {
	case isNear:
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
	case len(names) > 0 && len(names) <= maxListedNames:
		mistake.Help = "the choices are " + strings.Join(names, ", ")
	}
}

// declaredNames gives the fields that a spec can select at a path in an imported package, as far as they are written out.
func declaredNames(instance *build.Instance, importPath string, path []ast.Label) []string {
	var fields []*ast.Field
	for _, each := range instance.Dependencies() {
		if ast.ParseImportPath(each.ImportPath).Path != importPath {
			continue
		}
		for _, file := range each.Files {
			fields = append(fields, fieldsAmong(file.Decls)...)
		}
	}
	for _, label := range path {
		var inner []*ast.Field
		for _, field := range fields {
			record, isStruct := field.Value.(*ast.StructLit)
			if isStruct && labelName(field.Label) == labelName(label) {
				inner = append(inner, fieldsAmong(record.Elts)...)
			}
		}
		fields = inner
	}
	var names []string
	for _, field := range fields {
		name := labelName(field.Label)
		if name != "" && !strings.HasPrefix(name, "_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
