package catalog

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/schema"
)

// reader interprets the subset of CUE that the schema is written in. The schema is embedded, so any other syntax
// is a bug in pipec, and panics.
type reader struct {
	declarations map[string][]*ast.Field
	types        map[string]*Type
}

func readSchema() map[string]*Type {
	r := reader{map[string][]*ast.Field{}, map[string]*Type{}}
	for _, name := range must(fs.Glob(schema.Files, "*.cue")) {
		file := must(parser.ParseFile(name, must(schema.Files.ReadFile(name)), parser.ParseComments))
		for _, declaration := range file.Decls {
			if field, ok := declaration.(*ast.Field); ok {
				r.declarations[labelOf(field)] = append(r.declarations[labelOf(field)], field)
			}
		}
	}
	for name := range r.declarations {
		r.definition(name)
	}
	return r.types
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(fmt.Sprint("catalog: the embedded schema is broken: ", err))
	}
	return result
}

// definition gives the type of a definition, with the keys of all its declarations, and reads it the first time.
func (r reader) definition(name string) *Type {
	if known := r.types[name]; known != nil {
		return known
	}
	first := r.declarations[name][0]
	t := new(Type)
	r.types[name] = t
	for _, field := range r.declarations[name] {
		part := r.read(field.Value)
		// `#Sources: file: {…}` has its comment at the start of the line.
		if len(part.Keys) == 1 && part.Keys[0].Doc == "" {
			part.Keys[0].Doc = docOf(field)
		}
		keys := slices.Concat(t.Keys, part.Keys)
		*t = *part
		t.Keys = keys
	}
	t.Name = strings.TrimPrefix(name, "#")
	t.Doc = docOf(first)
	t.Form = Form(attributesOf(first)["form"])
	return t
}

var builtins = map[string]model.Kinds{"string": model.String, "int": model.Int, "number": model.Number, "bool": model.Bool, "_": model.Any}

func (r reader) read(expr ast.Expr) *Type {
	switch expr := expr.(type) {
	case *ast.Ident:
		if kinds, ok := builtins[expr.Name]; ok {
			return &Type{Kinds: kinds}
		}
		return r.definition(expr.Name)
	case *ast.BasicLit:
		if expr.Kind == token.NULL {
			return &Type{Kinds: model.Null}
		}
		if expr.Kind == token.INT {
			return &Type{Kinds: model.Int, Enum: []string{expr.Value}}
		}
		return &Type{Kinds: model.String, Enum: []string{expr.Value}}
	case *ast.BinaryExpr:
		if expr.Op == token.OR {
			return r.choice(expr)
		}
		bounded := *r.read(expr.X)
		bound := expr.Y.(*ast.UnaryExpr)
		bounded.Bounds = append(slices.Clip(bounded.Bounds), model.Bound{Op: bound.Op.String(), Operand: JSON(bound.X.(*ast.BasicLit).Value)})
		return &bounded
	case *ast.ListLit:
		rest := expr.Elts[len(expr.Elts)-1].(*ast.Ellipsis)
		return &Type{Kinds: model.List, Element: r.read(rest.Type), NonEmpty: len(expr.Elts) > 1}
	case *ast.StructLit:
		return r.record(expr)
	case *ast.CallExpr: // or([…]), whose form tells the loader where to look
		return &Type{}
	}
	panic(fmt.Sprintf("catalog: %s: the schema cannot use a %T", expr.Pos(), expr))
}

// JSON gives the JSON text of a CUE literal, such as a Default.
func JSON(text string) string {
	var number literal.NumInfo
	if literal.ParseNum(text, &number) != nil {
		return text
	}
	return number.String()
}

// choice reads `a | b`: a default with its type, an enum, "one or a list of them", or two kinds of value.
func (r reader) choice(expr *ast.BinaryExpr) *Type {
	right := r.read(expr.Y)
	text := defaultOf(expr.X)
	if text != "" && right.Enum == nil {
		return right
	}
	_, isDefault := expr.X.(*ast.UnaryExpr)
	if isDefault {
		return &Type{Kinds: right.Kinds, Enum: append([]string{text}, right.Enum...)}
	}
	left := r.read(expr.X)
	if right.Element != nil && right.Element.Name == left.Name && right.Element.Kinds == left.Kinds {
		right.Lone = true
		return right
	}
	both := *left
	both.Kinds = left.Kinds | right.Kinds
	both.Enum = slices.Concat(left.Enum, right.Enum)
	if right.Rest != nil {
		both.Rest = right.Rest
		both.PathKeys = right.PathKeys
	}
	if left.Element != nil {
		both.Keys = right.Keys
	}
	return &both
}

func (r reader) record(expr *ast.StructLit) *Type {
	t := &Type{Kinds: model.Record}
	for _, element := range expr.Elts {
		switch element := element.(type) {
		case *ast.EmbedDecl:
			t.Keys = append(t.Keys, r.read(element.Expr).Keys...)
		case *ast.Ellipsis:
			t.Rest = &Type{Kinds: model.Any}
		case *ast.Field:
			if pattern, ok := element.Label.(*ast.ListLit); ok {
				t.Rest = r.read(element.Value)
				t.PathKeys = r.read(pattern.Elts[0]).Form == Path
				continue
			}
			t.Keys = append(t.Keys, &Key{
				Name: labelOf(element), Doc: docOf(element), Type: r.read(element.Value),
				Required: element.Constraint == token.NOT, Default: defaultOf(element.Value), Attributes: attributesOf(element),
			})
		}
	}
	return t
}

// defaultOf finds a default, which the schema always writes first.
func defaultOf(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		return defaultOf(expr.X)
	case *ast.UnaryExpr:
		return expr.X.(*ast.BasicLit).Value
	}
	return ""
}

func labelOf(field *ast.Field) string {
	name, _, err := ast.LabelName(field.Label)
	return must(name, err)
}

func docOf(field *ast.Field) string {
	for _, group := range ast.Comments(field) {
		if group.Doc {
			return strings.TrimSpace(group.Text())
		}
	}
	return ""
}

func attributesOf(field *ast.Field) map[string]string {
	attributes := map[string]string{}
	for _, attribute := range field.Attrs {
		name, body := attribute.Split()
		attributes[name] = body
	}
	return attributes
}
