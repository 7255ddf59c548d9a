package load

import (
	"regexp"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/token"
)

// declareStructs works around a crash in CUE's evaluator (v0.17). CUE does not know that a literal such as
// {k!: int, if k == 0 {…}} is a struct until the `if` is decided, which in a type it never is. If such a literal is unified
// with a bound such as >0, the evaluator recurses until the stack overflows, and Go cannot recover from that.
// Adding `if true {}` to the literal changes no value, but tells CUE its kind, so that it reports a plain conflict.
func declareStructs(instance *build.Instance) {
	declare := func(node ast.Node) {
		literal, isStruct := node.(*ast.StructLit)
		if isStruct && isUndecidedStruct(literal) {
			always := &ast.IfClause{Condition: ast.NewBool(true)}
			literal.Elts = append(literal.Elts, &ast.Comprehension{Clauses: []ast.Clause{always}, Value: ast.NewStruct()})
		}
	}
	for _, file := range allFiles(instance) {
		ast.Walk(file, nil, declare)
	}
}

// isUndecidedStruct reports whether a literal can only be a struct, though CUE may not know that from the start.
func isUndecidedStruct(literal *ast.StructLit) bool {
	hasField := func(constraint token.Token) bool {
		return slices.ContainsFunc(fieldsAmong(literal.Elts), func(field *ast.Field) bool {
			name, isIdent, err := ast.LabelName(field.Label)
			return field.Constraint == constraint && err == nil && (!isIdent || isRegular(name))
		})
	}
	const plainField = token.ILLEGAL
	hasComprehension := slices.ContainsFunc(literal.Elts, isComprehension[ast.Decl])
	switch {
	case hasField(plainField):
		return false
	case hasField(token.NOT):
		return hasComprehension || mayEmbedScalar(literal)
	}
	return hasComprehension && !mayEmbedScalar(literal)
}

// mayEmbedScalar reports whether a literal, or the body of one of its comprehensions, embeds anything but struct literals.
func mayEmbedScalar(expr ast.Expr) bool {
	literal, isStruct := expr.(*ast.StructLit)
	if !isStruct {
		return true
	}
	return slices.ContainsFunc(literal.Elts, func(element ast.Decl) bool {
		switch element := element.(type) {
		case *ast.EmbedDecl:
			return mayEmbedScalar(element.Expr)
		case *ast.Comprehension:
			return element.Fallback != nil || mayEmbedScalar(element.Value)
		}
		return false
	})
}

// insertedSyntax matches what declareStructs and markDependences add to a struct, as CUE prints it in a message.
var insertedSyntax = regexp.MustCompile(`,(if true \{\}|` + markPrefix + `\d+:null)`)
