package load

import (
	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/diag"
)

// generatedComponent gives the Owner for a component that has no declaration of its own, such as one of several that a
// comprehension makes from the same lines. For any other it gives the zero Owner.
func (l *loader) generatedComponent(section, name string) diag.Owner {
	key := catalog.Definition("Spec").Key(section)
	if key == nil || key.Type.Rest == nil || l.syntax.declarations[section+"."+name] != nil {
		return diag.Owner{}
	}
	return diag.Owner{Section: section, Name: name}
}

// nameGenerated gives an Owner to every place in the generated components, so that any later message has it.
func (l *loader) nameGenerated(root *node) {
	for _, section := range root.all() {
		for _, component := range section.all() {
			owner := l.generatedComponent(section.key, component.key)
			if owner != (diag.Owner{}) {
				component.belongTo(owner)
			}
		}
	}
}

func (n *node) belongTo(owner diag.Owner) {
	n.pos.Owner, n.text.Pos.Owner = owner, owner
	if offsets := n.text.Offsets; offsets != nil {
		n.text.Offsets = func(offset int) diag.Pos {
			pos := offsets(offset)
			pos.Owner = owner
			return pos
		}
	}
	for _, child := range n.children {
		child.belongTo(owner)
	}
}
