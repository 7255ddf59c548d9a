package graph

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/pipec-dev/pipec/runtime/drawing"
)

// Text draws a tree from each source. A node that is reached more than once has its subtree drawn only the first time.
func (g *Graph) Text() string {
	var out strings.Builder
	drawn := map[*drawing.Node]bool{}
	var draw func(edge drawing.Edge, first, indent string)
	draw = func(edge drawing.Edge, first, indent string) {
		node := edge.To
		line := first + ifAny(drawing.OneLine(edge.Label)+": ", edge.Label) + strings.TrimSuffix(string(node.Kind), "s") + " " + drawing.OneLine(node.Name)
		if drawn[node] && node.Out != nil {
			out.WriteString(line + " (see above)\n")
			return
		}
		drawn[node] = true
		out.WriteString(line + ifAny(" ("+node.Detail+")", strings.TrimPrefix(node.Detail, "topic")) + "\n")
		for i, next := range node.Out {
			if i < len(node.Out)-1 {
				draw(next, indent+"├─ ", indent+"│  ")
			} else {
				draw(next, indent+"└─ ", indent+"   ")
			}
		}
	}
	for _, node := range g.Nodes {
		if !drawn[node] {
			draw(drawing.Edge{To: node}, "", "")
		}
	}
	return out.String()
}

// ifAny gives the decorated form of some content, or "" if the content is empty.
func ifAny(aside, content string) string {
	if content == "" {
		return ""
	}
	return aside
}

var mermaidShapes = map[drawing.Kind]string{drawing.Source: `(["%s"])`, drawing.Pipeline: `["%s"]`, drawing.Topic: `{{"%s"}}`, drawing.Sink: `[("%s")]`}

// Mermaid gives a flowchart.
func (g *Graph) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for _, node := range g.Nodes {
		label := mermaidText(node.Name) + ifAny("<br/><small>"+node.Detail+"</small>", node.Detail)
		fmt.Fprintf(&out, "  n%d"+mermaidShapes[node.Kind]+"\n", node.Index, label)
	}
	for _, node := range g.Nodes {
		for _, edge := range node.Out {
			fmt.Fprintf(&out, "  n%d -->%s n%d\n", node.Index, ifAny("|"+mermaidText(edge.Label)+"|", edge.Label), edge.To.Index)
		}
	}
	return out.String()
}

// mermaidText writes what could be markup as Mermaid's numeric entities.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range drawing.OneLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ._-", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

var (
	dotShapes = map[drawing.Kind]string{drawing.Source: "oval", drawing.Pipeline: "box", drawing.Topic: "hexagon", drawing.Sink: "cylinder"}
	dotText   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
)

// DOT gives a graph for Graphviz.
func (g *Graph) DOT() string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph \"%s\" {\n  rankdir=LR\n  node [fontname=Helvetica style=filled]\n  edge [fontname=Helvetica fontsize=10]\n", dotText(drawing.OneLine(g.Name)))
	for _, node := range g.Nodes {
		fill, _ := node.Kind.Colours()
		fmt.Fprintf(&out, "  n%d [label=\"%s%s\" shape=%s fillcolor=%q]\n",
			node.Index, dotText(drawing.OneLine(node.Name)), ifAny(`\n`+node.Detail, node.Detail), dotShapes[node.Kind], fill)
	}
	for _, node := range g.Nodes {
		for _, edge := range node.Out {
			fmt.Fprintf(&out, "  n%d -> n%d%s\n", node.Index, edge.To.Index, ifAny(` [label="`+dotText(drawing.OneLine(edge.Label))+`"]`, edge.Label))
		}
	}
	return out.String() + "}\n"
}
