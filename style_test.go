package pipec_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// A reader takes the header of an if or a switch for a question, and overlooks an action there.
// So a header may only declare what its condition tests, and not the error of a call, which mostly is an action.
func TestHeadersHoldNoActions(t *testing.T) {
	for _, path := range handWrittenGo(t) {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		Must(t, err)
		for node := range ast.Preorder(file) {
			if hidesAction(node) {
				t.Errorf("%s: move the statement in this header to a line of its own", positions.Position(node.Pos()))
			}
		}
	}
}

func TestActionsAreToldFromDeclarations(t *testing.T) {
	for statement, want := range map[string]bool{
		"if ok {}":                        false,
		"if v, ok := m[k]; ok {}":         false,
		"switch n := f(); n {}":           false,
		"switch n := f(); { case n>0: }":  false,
		"switch v := f(); v.(type) {}":    false,
		"if f(); ok {}":                   true,
		"if n++; n > 1 {}":                true,
		"if err = f(); err != nil {}":     true,
		"if _, err := f(); err != nil {}": true,
		"if n := f(); other.n > 0 {}":     true,
		"switch n := f(); k { case 1: }":  true,
		"switch f(); v.(type) {}":         true,
		"if a {} else if n += 2; n>1 {}":  true,
	} {
		function, err := parser.ParseExpr("func() {" + statement + "}")
		Must(t, err)
		got := slices.ContainsFunc(slices.Collect(ast.Preorder(function)), hidesAction)
		if got != want {
			t.Errorf("%s: hides an action is %v, want %v", statement, got, want)
		}
	}
}

// handWrittenGo returns the paths of the project's Go files, without generated programs and fixtures.
func handWrittenGo(t *testing.T) []string {
	var paths []string
	Must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (isHidden || path == "generated" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".go" {
			paths = append(paths, filepath.ToSlash(path))
		}
		return nil
	}))
	return paths
}

// hidesAction reports whether node is an if or a switch whose header does anything but declare a name that it tests.
func hidesAction(node ast.Node) bool {
	first, conditions := headerOf(node)
	if first == nil {
		return false
	}
	declaration, ok := first.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE {
		return true
	}
	if mentions(declaration.Lhs[len(declaration.Lhs)-1], "err") {
		return true
	}
	for _, name := range declaration.Lhs {
		for _, condition := range conditions {
			if mentions(condition, name.(*ast.Ident).Name) {
				return false
			}
		}
	}
	return true
}

// headerOf returns the statement that opens the header of an if or a switch, and all that the if or switch tests.
func headerOf(node ast.Node) (first ast.Stmt, conditions []ast.Node) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Node{node.Cond}
	case *ast.TypeSwitchStmt:
		return node.Init, []ast.Node{node.Assign}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			conditions = append(conditions, node.Tag)
		}
		for _, clause := range node.Body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				conditions = append(conditions, value)
			}
		}
		return node.Init, conditions
	}
	return nil, nil
}

// mentions reports whether code uses the variable called name. A field of that name does not count.
func mentions(code ast.Node, name string) bool {
	var fields []*ast.Ident
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			fields = append(fields, node.Sel)
		case *ast.Ident:
			if node.Name == name && !slices.Contains(fields, node) {
				return true
			}
		}
	}
	return false
}
