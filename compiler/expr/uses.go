package expr

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Uses notes which of a spec's own names its expressions use. The zero value is ready, and nil notes nothing.
type Uses struct {
	// locals goes by the place of the definition, which all the uses of a shared step have in common.
	locals    map[diag.Pos]bool
	functions map[*model.Function]bool
}

// Place gives a position without the component that a comprehension made from it.
func Place(pos diag.Pos) diag.Pos {
	return diag.Pos{File: pos.File, Line: pos.Line, Column: pos.Column}
}

func (u *Uses) readLocal(binding *model.Binding) {
	if u == nil {
		return
	}
	if u.locals == nil {
		u.locals = map[diag.Pos]bool{}
	}
	u.locals[Place(binding.Name.Pos)] = true
}

// ReadsLocal reports whether any expression reads a local.
func (u *Uses) ReadsLocal(binding *model.Binding) bool { return u.locals[Place(binding.Name.Pos)] }

func (u *Uses) call(function *model.Function) {
	if u == nil {
		return
	}
	if u.functions == nil {
		u.functions = map[*model.Function]bool{}
	}
	u.functions[function] = true
}
