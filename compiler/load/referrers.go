package load

import (
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Evaluation keeps no trace of the references by which a spec shares steps, so these are found in its text.

// referrers gives the places of the references through which the spec gets to a step, from the nearest.
func (l *loader) referrers(step *node) (places []diag.Pos) {
	_, references := follow(step)
	for _, reference := range slices.Backward(references) {
		places = append(places, l.syntax.pos(reference.Pos()))
	}
	return places
}

// follow gives the expression that spells a node out, or nil if that is not known, and the references on the way there.
func follow(n *node) (written ast.Expr, references []ast.Expr) {
	if n.parent == nil {
		return nil, nil
	}
	parent, references := follow(n.parent)
	written = partAt(parent, n.key)
	if written == nil && n.field != nil {
		written = n.field.Value
	}
	for isReference(written) && !slices.Contains(references, written) {
		references = append(references, written)
		written = referent(written)
	}
	return written, references
}

func isReference(expr ast.Expr) bool {
	switch expr.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return true
	}
	return false
}

// referent gives the expression that a name stands for, if the name is declared in the same file. Otherwise it gives nil.
func referent(reference ast.Expr) ast.Expr {
	name, isName := reference.(*ast.Ident)
	if !isName {
		return nil
	}
	switch declaration := name.Node.(type) {
	case *ast.LetClause:
		return declaration.Expr
	case ast.Expr:
		return declaration
	}
	return nil
}

// partAt gives the field or the element that a literal has for a key, or nil.
func partAt(literal ast.Expr, key string) ast.Expr {
	switch literal := literal.(type) {
	case *ast.StructLit:
		for _, element := range literal.Elts {
			field, isField := element.(*ast.Field)
			if !isField {
				continue
			}
			if labelName(field.Label) == key {
				return field.Value
			}
		}
	case *ast.ListLit:
		index, err := strconv.Atoi(key)
		if err != nil || index >= len(literal.Elts) || slices.ContainsFunc(literal.Elts[:index+1], isComprehension[ast.Expr]) {
			return nil
		}
		return literal.Elts[index]
	}
	return nil
}

func isComprehension[N ast.Node](element N) bool {
	_, is := ast.Node(element).(*ast.Comprehension)
	return is
}
