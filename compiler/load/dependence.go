package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/token"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// A type must not depend on an event's values, but CUE hides where it does: it evaluates `b: a` to the type of a, and
// decides an `if` by a field's default. Evaluated values keep no trace of either. So before evaluation, each struct
// whose fields are referred to gets a numbered hidden definition, its mark. The mark stays with the struct through
// every reference and unification, and its number leads back to the references.

const markPrefix = "_#pipecMark"

// dependence is a reference to a regular field.
type dependence struct {
	// field is empty if the reference is to the name that a pattern matched, or to the struct as a whole.
	field     string
	reference *ast.Ident
	// test is the comprehension in whose clauses the reference stands, if that adds to the field's own struct.
	test *ast.Comprehension
	// holder has test among its elements.
	holder *ast.StructLit
}

// dependences has the references of a spec, by the number of the mark on the struct that they refer to.
type dependences struct {
	byMark [][]dependence
	// wanted are the comprehensions that were met in a type, and are yet to be lifted.
	wanted []dependence
	// lifted has the comprehensions that lift has replaced, and tests the same by the label of the replacement.
	lifted map[*ast.Comprehension]bool
	tests  map[string][]*test
}

// markDependences finds the references to regular fields, and marks the structs that have those fields.
func markDependences(instance *build.Instance) *dependences {
	d := &dependences{lifted: map[*ast.Comprehension]bool{}, tests: map[string][]*test{}}
	marks := map[*ast.StructLit]int{}
	var ancestors []ast.Node
	enter := func(node ast.Node) bool {
		ancestors = append(ancestors, node)
		record, found := dependenceAt(ancestors)
		if record == nil {
			return true
		}
		_, isMarked := marks[record]
		if !isMarked {
			marks[record] = len(d.byMark)
			d.byMark = append(d.byMark, nil)
		}
		d.byMark[marks[record]] = append(d.byMark[marks[record]], found)
		return true
	}
	for _, file := range allFiles(instance) {
		ast.Walk(file, enter, func(ast.Node) { ancestors = ancestors[:len(ancestors)-1] })
	}
	for record, mark := range marks {
		record.Elts = append(record.Elts, &ast.Field{Label: ast.NewIdent(markPrefix + strconv.Itoa(mark)), Value: ast.NewNull()})
	}
	return d
}

// dependenceAt looks at the last of the ancestors, which lead from a file down to a node. If that node refers to a
// regular field, it gives the struct that has the field. Otherwise it gives nil.
func dependenceAt(ancestors []ast.Node) (*ast.StructLit, dependence) {
	reference, isIdent := ancestors[len(ancestors)-1].(*ast.Ident)
	if !isIdent || reference.Scope == nil {
		return nil, dependence{}
	}
	found := dependence{reference: reference}
	scope := slices.Index(ancestors, reference.Scope)
	switch owner := reference.Scope.(type) {
	case *ast.StructLit:
		found.field = regularName(owner, reference)
		if found.field == "" || scope < 0 {
			return nil, found
		}
		found.holder, found.test = testOn(ancestors[scope:])
		return owner, found
	case *ast.Field:
		alias, isValueAlias := reference.Node.(*ast.Alias)
		if !isValueAlias {
			record, _ := ancestors[max(scope-1, 0)].(*ast.StructLit)
			return record, found
		}
		selection, isSelected := ancestors[len(ancestors)-2].(*ast.SelectorExpr)
		if isSelected {
			found.field, _, _ = ast.LabelName(selection.Sel)
		}
		if !isRegular(found.field) {
			return nil, found
		}
		return firstStruct(alias.Expr), found
	}
	return nil, found
}

// isRegular reports whether an identifier names a regular field: neither a hidden one nor a definition.
func isRegular(identifier string) bool {
	return !strings.HasPrefix(identifier, "_") && !strings.HasPrefix(identifier, "#")
}

// regularName gives the name of the regular field that a reference means, or "" for anything else.
func regularName(record *ast.StructLit, reference *ast.Ident) string {
	switch target := reference.Node.(type) {
	case *ast.LetClause:
		return ""
	case *ast.Field: // the reference is to an alias of the label
		name, isIdent, _ := ast.LabelName(target.Label)
		if slices.Contains(record.Elts, ast.Decl(target)) && (!isIdent || isRegular(name)) {
			return name
		}
		return ""
	}
	if isRegular(reference.Name) {
		return reference.Name
	}
	return ""
}

func firstStruct(expr ast.Expr) (first *ast.StructLit) {
	ast.Walk(expr, func(node ast.Node) bool {
		if first == nil {
			first, _ = node.(*ast.StructLit)
		}
		return first == nil
	}, nil)
	return first
}

// testOn gives the comprehension whose `if` clause holds the last of the ancestors, and the struct that it stands in.
// It gives nil if a field lies between the first ancestor and that comprehension.
func testOn(ancestors []ast.Node) (holder *ast.StructLit, test *ast.Comprehension) {
	for _, node := range ancestors {
		switch node := node.(type) {
		case *ast.StructLit:
			holder = node
		case *ast.Comprehension:
			test = node
		case *ast.EmbedDecl:
		case *ast.IfClause:
			return holder, test
		default:
			return nil, nil
		}
	}
	return nil, nil
}

// independent refuses each part of a struct that depends on the value of an event's field. It gives true if there is none.
func (s *shaper) independent(record cue.Value) bool {
	if len(s.dependences.byMark) == 0 {
		return true
	}
	before := s.faults
	fields, err := record.Fields(cue.Hidden(true))
	for err == nil && fields.Next() {
		number, isMark := strings.CutPrefix(fields.Selector().String(), markPrefix)
		if !isMark {
			continue
		}
		mark, _ := strconv.Atoi(number)
		for _, each := range s.dependences.byMark[mark] {
			if !s.dependences.lifted[each.test] && !isSettled(record, each) {
				s.refuseDependence(each)
			}
		}
	}
	return s.faults == before
}

// isSettled reports whether the field that is referred to has the same value in every event.
func isSettled(record cue.Value, d dependence) bool {
	v := record.LookupPath(cue.MakePath(cue.Str(d.field)))
	return d.field != "" && v.Exists() && isScalar(v) && v.IsConcrete()
}

func (s *shaper) refuseDependence(d dependence) {
	pos := s.syntax.extent(d.reference)
	s.faults++
	if slices.ContainsFunc(s.diags, func(other diag.Diagnostic) bool { return other.Pos == pos }) {
		return
	}
	mistake := s.diags.Errorf(diag.Schema, pos, "events cannot be checked against a type that depends on the value of %s", d.reference.Name)
	switch {
	case d.test != nil:
		s.dependences.wanted = append(s.dependences.wanted, d)
		mistake.Help = `an if can compare fields of its own struct with constants, as in if kind == "dns" && port < 1024 {…}` +
			"\ntest anything else in a where step"
	case d.field == "":
		mistake.Help = "write a type in its place, such as string"
	default:
		mistake.Help = fmt.Sprintf("to share a type, name it with a definition, as in #Port: int\nto compare two fields, use a where step"+
			"\nto make a field depend on %s, put the if in the same struct as that", d.field)
	}
}

// hiddenOptional declares a field that CUE evaluates only when it is asked for.
func hiddenOptional(label string, value ast.Expr) *ast.Field {
	return &ast.Field{Label: ast.NewIdent(label), Constraint: token.OPTION, Value: value}
}
