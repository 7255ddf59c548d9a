package load

import (
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// orderedAttribute is the name of the attribute that gives a choice its order: @ordered().
const orderedAttribute = "ordered"

// checkAttributes reports an @ordered() that is misspelt or belongs to no field, since CUE ignores both.
// An attribute with arguments is taken to be meant for another tool.
func (l *loader) checkAttributes(instance *build.Instance) {
	isOnField := map[*ast.Attribute]bool{}
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			for _, attribute := range node.Attrs {
				isOnField[attribute] = true
			}
		case *ast.Attribute:
			l.checkAttribute(node, isOnField[node])
		}
		return true
	}
	for _, file := range allFiles(instance) {
		ast.Walk(file, visit, nil)
	}
}

func (l *loader) checkAttribute(attribute *ast.Attribute, isOnField bool) {
	name, arguments := attribute.Split()
	_, isMisspelt := diag.Nearest(name, []string{orderedAttribute})
	pos := l.syntax.extent(attribute)
	switch {
	case isMisspelt && arguments == "":
		mistake := l.diags.Errorf(diag.Schema, pos, "there is no attribute @%s", name)
		mistake.Help = "did you mean @ordered()?"
		if diag.IsTypo(name, orderedAttribute) {
			mistake.Fix = diag.Replacing(pos, "@ordered()")
		}
	case name == orderedAttribute && !isOnField:
		l.diags.Errorf(diag.Schema, pos, "this @ordered() belongs to no field, so it orders nothing").Help =
			"write it directly after the choice, on the same line and without a comma"
	}
}
