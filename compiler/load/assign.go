package load

import (
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// flattenFields rewrites the nested structs of a set or a select as dotted paths.
func (n *node) flattenFields() {
	if n.kinds != model.Record {
		return
	}
	var flat []*node
	for _, field := range n.children {
		if !field.isNestedFields() {
			flat = append(flat, field)
			continue
		}
		field.flattenFields()
		n.hidden = append(n.hidden, field.hidden...)
		for _, inner := range field.children {
			inner.key = joinPath(field.key, inner.key)
			inner.parent = n
			flat = append(flat, inner)
		}
	}
	n.children = flat
}

// isNestedFields tells a struct of fields from a constant, which has only the key value.
func (n *node) isNestedFields() bool {
	isConstant := len(n.children) == 1 && n.children[0].key == "value"
	return n.kinds == model.Record && len(n.children)+len(n.hidden) > 0 && !isConstant
}

func joinPath(parent, child string) string {
	if strings.HasPrefix(child, "this[") {
		return parent + strings.TrimPrefix(child, "this")
	}
	if strings.HasPrefix(child, "[") {
		return parent + child
	}
	return parent + "." + child
}

func (n *node) keyText() model.Text { return model.Text{Value: n.key, Pos: n.pos} }

func (n *node) keyPath() model.FieldPath { return model.FieldPath{Source: n.keyText()} }

func (n *node) assignments() (assignments []model.Assignment) {
	for _, field := range n.children {
		assignments = append(assignments, model.Assignment{Target: field.keyPath(), Value: field.expr()})
	}
	return assignments
}

func (l *loader) let(at model.At, operand *node) model.Step {
	l.refuseHidden(operand.hidden)
	step := &model.Let{At: at}
	for _, n := range operand.children {
		name := strings.TrimPrefix(n.key, "$")
		switch {
		case !types.IsName(name):
			l.refuse(n.pos, "%q cannot be the name of a local", n.key).Help = "use letters, digits and underscores, and start with a letter"
			return &model.Invalid{At: at}
		case name == "meta" || name == "raw":
			l.refuse(n.pos, "$%s is built in, so no local can have that name", name).Help = "choose another name"
			return &model.Invalid{At: at}
		}
		l.locals++
		binding := &model.Binding{Name: model.Text{Value: name, Pos: n.pos}, ID: fmt.Sprint(name, "#", l.locals), Value: n.expr()}
		step.Bindings = append(step.Bindings, binding)
	}
	return step
}
