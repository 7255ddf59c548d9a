package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// The chart's layout, in pixels.
const (
	barsLeft      = 210.0
	longestBar    = 400.0
	titleHeight   = 44
	rowHeight     = 42
	barSpacing    = 16
	nameGap       = 10
	nameBaseline  = 20
	valueGap      = 6
	valueBaseline = 12
)

const (
	ourColour  = "#2563eb"
	peerColour = "#9ca3af"
)

const chartStart = `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/><text x="12" y="24" font-weight="bold">Thousand events per CPU-second</text>
`

// chart draws a pair of bars for each workload that the peer has run.
func chart(results []result) string {
	results = slices.DeleteFunc(results, func(r result) bool { return r.peer.name == "" })
	most := 0.0
	for _, r := range results {
		most = max(most, r.perCPUSecond(r.ours))
	}
	var svg strings.Builder
	drawBar := func(y int, label, colour string, value float64) {
		length := longestBar * value / most
		fmt.Fprintf(&svg, `<rect x="%.0f" y="%d" width="%.0f" height="14" fill="%s"/>`, barsLeft, y, length, colour)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%.0f %s</text>`+"\n", barsLeft+length+valueGap, y+valueBaseline, value, html.EscapeString(label))
	}
	fmt.Fprintf(&svg, chartStart, titleHeight+rowHeight*len(results))
	for i, r := range results {
		y := titleHeight + rowHeight*i
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="end">%s</text>`+"\n", barsLeft-nameGap, y+nameBaseline, html.EscapeString(r.name))
		drawBar(y, r.ours.name, ourColour, r.perCPUSecond(r.ours))
		drawBar(y+barSpacing, r.peer.name, peerColour, r.perCPUSecond(r.peer))
	}
	return svg.String() + "</svg>\n"
}
