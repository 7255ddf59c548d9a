package drawing

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// Colours gives the fill and the border colour for nodes of this kind.
func (k Kind) Colours() (fill, stroke string) {
	switch k {
	case Source:
		return "#dcfce7", "#15803d"
	case Pipeline:
		return "#f1f5f9", "#475569"
	case Sink:
		return "#dbeafe", "#1d4ed8"
	}
	return "#fef3c7", "#b45309"
}

const (
	margin    = 20
	columnGap = 72
	// letterWidth is for each byte. It is generous, since the viewer chooses the font.
	letterWidth = 8.4
	minWidth    = 110
	// detailScale is the width of a letter in a node's second line, relative to one in its name.
	detailScale = 0.75
	// An edge's label lies on a white box of this height, with this width for each letter and this padding.
	labelHeight      = 14
	labelLetterWidth = 6
	labelPadding     = 4
)

// SVG gives a picture. Its nodes and edges carry the components' names as data attributes.
func (g *Graph) SVG() string {
	l := g.layout()
	// left and widths have each column's left edge and width.
	left := []float64{margin}
	widths := make([]float64, len(l.columns))
	top, bottom := math.Inf(1), math.Inf(-1)
	for i, column := range l.columns {
		for _, s := range column {
			top = min(top, s.y-s.height/2-margin)
			bottom = max(bottom, s.y+s.height/2+margin)
			if s.node != nil {
				letters := max(float64(len(s.node.Name)), detailScale*float64(len(s.node.Detail)))
				widths[i] = max(widths[i], minWidth, letters*letterWidth+2*margin)
			}
		}
		left = append(left, left[i]+widths[i]+columnGap)
	}
	width := left[len(widths)] - columnGap + margin

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 %.0f %.0[1]f %.0[2]f" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">
<title>%[4]s</title>
<marker id="arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0 10 5 0 10z" fill="#64748b"/></marker>
<rect y="%.0[3]f" width="100%%" height="100%%" fill="#fff"/>
`, width, bottom-top, top, escape(g.Name))
	for _, node := range g.Nodes {
		for _, edge := range node.Out {
			drawEdge(&out, node, edge, l.ways[[2]*Node{node, edge.To}], left, widths)
		}
	}
	for _, node := range g.Nodes {
		s := l.slots[node]
		drawNode(&out, node, left[s.column], s.y, widths[s.column])
	}
	return out.String() + "</svg>\n"
}

func escape(text string) string { return html.EscapeString(OneLine(text)) }

func drawEdge(out *strings.Builder, from *Node, edge Edge, way []*slot, left, widths []float64) {
	path := fmt.Sprintf("M%.0f %.0f", left[way[0].column]+widths[way[0].column], way[0].y)
	for i, s := range way[1:] {
		bend := left[s.column] - columnGap/2
		path += fmt.Sprintf("C%.0f %.0f %.0[1]f %.0[3]f %.0f %.0[3]f", bend, way[i].y, s.y, left[s.column])
		if s.node == nil {
			path += fmt.Sprintf("h%.0f", widths[s.column])
		}
	}
	fmt.Fprintf(out, `<path class="edge" data-from="%s" data-to="%s" d="%s" fill="none" stroke="#64748b" stroke-width="1.5" marker-end="url(#arrow)"/>`+"\n",
		escape(from.ID()), escape(edge.To.ID()), path)
	if edge.Label != "" {
		x, y := left[way[1].column]-columnGap/2, (way[0].y+way[1].y)/2
		width := float64(len(edge.Label))*labelLetterWidth + labelPadding
		fmt.Fprintf(out, `<rect x="%.0f" y="%.0f" width="%.0f" height="%d" fill="#fff"/><text x="%.0f" y="%.0f" font-size="11" fill="#475569">%s</text>`+"\n",
			x-width/2, y-labelHeight/2, width, labelHeight, x, y+4, escape(edge.Label))
	}
}

func drawNode(out *strings.Builder, node *Node, x, y, width float64) {
	fill, stroke := node.Kind.Colours()
	radius := 4
	if node.Kind == Topic {
		radius = nodeHeight / 2
	}
	nameY := y - 3
	if node.Detail == "" {
		nameY = y + 5 // a single line is centred
	}
	fmt.Fprintf(out, `<g class="node" data-name="%s"><rect x="%.0f" y="%.0f" width="%.0f" height="%d" rx="%d" fill="%s" stroke="%s"/>`,
		escape(node.ID()), x, y-nodeHeight/2, width, nodeHeight, radius, fill, stroke)
	fmt.Fprintf(out, `<text x="%.0f" y="%.0f" font-size="14" font-weight="bold" fill="#0f172a">%s</text>`, x+width/2, nameY, escape(node.Name))
	fmt.Fprintf(out, `<text x="%.0f" y="%.0f" font-size="11" fill="#475569">%s</text></g>`+"\n", x+width/2, y+14, node.Detail)
}
