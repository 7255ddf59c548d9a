package load

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/token"

	"github.com/pipec-dev/pipec/compiler/model"
)

// This file takes a CUE type apart as it was written.

// conjuncts gives the parts that are unified in v, through references and embeddings.
func conjuncts(v cue.Value) []cue.Value { return conjunctsWithin(v, maxShapeDepth) }

func conjunctsWithin(v cue.Value, depth int) []cue.Value {
	v = cue.Dereference(v)
	op, parts := v.Expr()
	if op == cue.CallOp && fmt.Sprint(parts[0]) == "close" {
		op = cue.AndOp
		parts = parts[1:]
	}
	if op != cue.AndOp || depth == 0 {
		return []cue.Value{v}
	}
	var all []cue.Value
	for _, part := range parts {
		// A part that comes back to the whole, as in `#A: #A & {…}`, adds nothing.
		if cue.Dereference(part) != v {
			all = append(all, conjunctsWithin(part, depth-1)...)
		}
	}
	return all
}

// members gives the members of a choice, or nil if v is not a choice. CUE leaves out a default that another
// member covers, so there may be only one.
func members(v cue.Value) []cue.Value {
	op, parts := v.Expr()
	isShortened := op == cue.NoOp && len(parts) > 0 && hasDefault(v) && !hasDefault(parts[0])
	if op != cue.OrOp && !isShortened {
		return nil
	}
	// CUE also takes a default for covered when it is a struct that CUE cannot evaluate, or when it stands beside
	// a != bound of another kind, as in *"" | !=0. Such a default is put back.
	preset, has := v.Default()
	if !has || hasDefault(preset) {
		return parts
	}
	isLeftOut := len(parts) < len(writtenMembers(v.Source()))
	if isScalar(preset) {
		isLeftOut = !slices.ContainsFunc(parts, func(part cue.Value) bool { return shareKind([]cue.Value{part, preset}) })
	}
	if isLeftOut {
		parts = append(parts, preset)
	}
	return parts
}

// writtenMembers gives the members of a choice as they stand in the source.
func writtenMembers(source ast.Node) []ast.Node {
	switch source := source.(type) {
	case *ast.Field:
		return writtenMembers(source.Value)
	case *ast.ParenExpr:
		return writtenMembers(source.X)
	case *ast.BinaryExpr:
		var all []ast.Node
		var first ast.Node = source
		for ; source != nil && source.Op == token.OR; source, _ = source.X.(*ast.BinaryExpr) {
			all = append(all, source.Y)
			first = source.X
		}
		return append(all, first)
	}
	return []ast.Node{source}
}

// hasLostDefault reports whether v is a choice whose default CUE could not evaluate, and so left out.
func hasLostDefault(v cue.Value) bool {
	written := writtenMembers(v.Source())
	isComputedDefault := func(member ast.Node) bool {
		marked, isUnary := member.(*ast.UnaryExpr)
		if !isUnary || marked.Op != token.MUL {
			return false
		}
		_, isLiteral := marked.X.(*ast.BasicLit)
		return !isLiteral
	}
	if !slices.ContainsFunc(written, isComputedDefault) || hasDefault(v) {
		return false
	}
	_, parts := v.Expr()
	return len(parts) < len(written)
}

// isNotNull reports whether v is !=null.
func isNotNull(v cue.Value) bool {
	op, parts := v.Expr()
	return op == cue.NotEqualOp && len(parts) == 1 && parts[0].Kind() == cue.NullKind
}

func isChoice(v cue.Value) bool { return members(v) != nil }

// hasDefault reports whether v is a choice with a member that is marked with *.
func hasDefault(v cue.Value) bool {
	// CUE counts the empty list as the default of an open one.
	if v.Kind() == cue.ListKind {
		return false
	}
	_, has := v.Default()
	return has
}

func isScalar(v cue.Value) bool {
	kind := v.IncompleteKind()
	return kind != cue.BottomKind && kind&(cue.StructKind|cue.ListKind) == 0
}

// mayNest reports whether v may be a list or a struct. It also looks at the members of a choice that evaluation has dropped.
func mayNest(v cue.Value) bool {
	return !isScalar(v) || slices.ContainsFunc(members(v), func(member cue.Value) bool {
		return !isScalar(member) || slices.ContainsFunc(conjuncts(member), mayNest)
	})
}

// unified gives whole, or if that is the zero Value, the unification of the parts. It ignores whether the parts are
// closed, since an embedding may add fields to a closed struct.
func unified(parts []cue.Value, whole cue.Value) cue.Value {
	if whole != (cue.Value{}) {
		return whole
	}
	whole = parts[0]
	for _, part := range parts[1:] {
		if whole.IncompleteKind() == cue.StructKind && part.IncompleteKind() == cue.StructKind {
			whole = whole.UnifyAccept(part, cuecontext.New().CompileString("_"))
		} else {
			whole = whole.Unify(part)
		}
	}
	return whole
}

// shareKind reports whether a value can be of a kind that all the parts allow.
func shareKind(parts []cue.Value) bool {
	shared := cue.TopKind
	for _, part := range parts {
		if part.IncompleteKind() != cue.BottomKind {
			shared &= part.IncompleteKind()
		}
	}
	return shared != cue.BottomKind
}

func isCycle(v cue.Value) bool {
	return v.IncompleteKind() == cue.BottomKind && strings.Contains(fmt.Sprint(v.Validate()), "structural cycle")
}

// isUnfinished reports whether v lacks a value because something that it refers to is not concrete, rather than because
// of a conflict.
func isUnfinished(v cue.Value) bool { return v.Err() != nil && v.Validate() == nil }

func hasFields(v cue.Value) bool {
	fields, err := v.Fields(cue.All(), cue.Patterns(true))
	return err == nil && fields.Next()
}

func kindsOf(v cue.Value) (kinds model.Kinds) {
	for cueKind, each := range kindsOfCUE {
		if v.IncompleteKind()&cueKind != 0 {
			kinds |= each
		}
	}
	return kinds
}
