package ir

import (
	"fmt"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// namer spells operands, so that two have the same text only if they compute the same.
type namer struct {
	names map[*Local]string
}

func newNamer() *namer { return &namer{names: map[*Local]string{}} }

func (n *namer) local(local *Local) string {
	if local == nil {
		return "_"
	}
	if n.names[local] == "" {
		n.names[local] = fmt.Sprint("%", len(n.names)+1)
	}
	return n.names[local]
}

func pathText(path model.Path) string {
	var text strings.Builder
	for _, segment := range path {
		switch {
		case segment.Kind == model.Index:
			fmt.Fprintf(&text, "[%d]", segment.Index)
		case segment.Kind == model.Every:
			text.WriteString("[*]")
		case strings.ContainsAny(segment.Key, `.[]"(), `):
			fmt.Fprintf(&text, "[%q]", segment.Key)
		default:
			text.WriteString("." + segment.Key)
		}
	}
	return text.String()
}

func pathsText(paths []model.Path) string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, pathText(path))
	}
	return strings.Join(texts, " ")
}

var roots = map[model.Root]string{model.Event: "event", model.Meta: "$meta", model.Raw: "$raw", model.Element: "#", model.SourceName: "$source", model.Local: "$"}

func (n *namer) operand(node model.Node) string {
	var children []string
	withChildren(node, func(child model.Node) model.Node {
		children = append(children, n.operand(child))
		return child
	})
	var head string
	switch node := node.(type) {
	case model.Const:
		return node.JSON
	case model.Field:
		return strings.Repeat("^", node.Outer) + roots[node.Root] + pathText(node.Path)
	case Drafted:
		return "draft" + pathText(node.Path)
	case Ref:
		return n.local(node.Local)
	case Picked:
		return fmt.Sprintf("%s<%s>", n.local(node.Pick.Local), pathText(node.Pick.Wanted[node.Index]))
	case Part:
		return "(" + children[0] + ")" + pathText(node.Path)
	case Recovered:
		return fmt.Sprintf("recovered(%s, %s)", n.operand(node.Of), n.local(node.Suspended))
	case model.Binary:
		return fmt.Sprintf("(%s %s%s %s)", children[0], node.Op, strings.Join(node.Order, ","), children[1])
	case model.Unary:
		head = node.Op
	case model.Call:
		head = node.Name
	case model.RecordOf:
		head = fmt.Sprintf("record%q", node.Keys)
	case Narrowed:
		head = fmt.Sprintf("narrowed<%v %s>", node.Keeps, pathsText(node.Paths))
	default:
		_, head, _ = strings.Cut(strings.ToLower(fmt.Sprintf("%T", node)), ".")
	}
	return head + "(" + strings.Join(children, ", ") + ")"
}
