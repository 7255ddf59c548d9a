package expr

import (
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Uses notes which of a spec's own names its expressions use. The zero value is ready, and nil notes nothing.
type Uses struct {
	// locals has the locals that are read, by the place of their definition. A shared step is loaded once for each
	// use, and its local counts as read if any use reads it.
	locals    map[diag.Pos]bool
	functions map[*model.Function]bool
}

// Place gives only the file, line and column of a position, so that it is equal for all the uses of one text.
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
