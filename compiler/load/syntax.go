package load

import (
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// syntax indexes the spec's source text, for the positions and references that CUE's evaluated values have lost.
type syntax struct {
	// base is the folder that file names are relative to, or empty.
	base  string
	names map[string]string
	// start is where the spec begins.
	start diag.Pos
	// literals finds a string literal by where it starts.
	literals map[diag.Pos]*ast.BasicLit
	// lets finds the literal of a let by its value, since evaluation keeps no trace of one.
	lets map[string]*ast.BasicLit
	// declarations has the first field at each path of keys.
	declarations map[string]*ast.Field
	// referenced has the identifiers that some expression uses.
	referenced map[string]bool
}

func newSyntax(instance *build.Instance, absolute bool, firstFile string) *syntax {
	s := &syntax{
		names: map[string]string{}, literals: map[diag.Pos]*ast.BasicLit{}, lets: map[string]*ast.BasicLit{},
		declarations: map[string]*ast.Field{}, referenced: map[string]bool{},
	}
	if !absolute {
		s.base, _ = os.Getwd() // without it, names stay absolute
	}
	s.start = diag.Pos{File: s.fileName(firstFile), Line: 1, Column: 1}
	for _, file := range allFiles(instance) {
		s.index(file)
	}
	for _, file := range instance.Files {
		s.declare("", file.Decls)
	}
	return s
}

func (s *syntax) index(file *ast.File) {
	labels := map[ast.Node]bool{}
	ast.Walk(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			labels[node.Label] = true
		case *ast.LetClause:
			if written, ok := node.Expr.(*ast.BasicLit); ok {
				text, err := literal.Unquote(written.Value)
				if err == nil {
					s.lets[text] = written
				}
			}
		case *ast.Ident:
			s.referenced[node.Name] = s.referenced[node.Name] || !labels[node]
		case *ast.BasicLit:
			if node.Kind == token.STRING && !labels[node] {
				s.literals[s.pos(node.Pos())] = node
			}
		}
		return true
	}, nil)
}

func (s *syntax) declare(parent string, declarations []ast.Decl) {
	for _, declaration := range declarations {
		field, ok := declaration.(*ast.Field)
		if !ok {
			continue
		}
		name, _, err := ast.LabelName(field.Label)
		if err != nil {
			continue
		}
		path := strings.TrimPrefix(parent+"."+name, ".")
		if s.declarations[path] == nil {
			s.declarations[path] = field
		}
		if record, ok := field.Value.(*ast.StructLit); ok {
			s.declare(path, record.Elts)
		}
	}
}

func (s *syntax) fileName(path string) string {
	if s.names[path] == "" {
		s.names[path] = path
		relative, err := filepath.Rel(s.base, path)
		if err == nil {
			s.names[path] = relative
		}
	}
	return s.names[path]
}

func (s *syntax) pos(pos token.Pos) diag.Pos {
	position := pos.Position()
	return diag.Pos{File: s.fileName(position.Filename), Line: position.Line, Column: position.Column}
}

// extent is pos for a whole node, as far as it is on one line.
func (s *syntax) extent(node ast.Node) diag.Pos {
	start, end := s.pos(node.Pos()), s.pos(node.End())
	if start.Line == end.Line {
		start.Length = end.Column - start.Column
	}
	return start
}
