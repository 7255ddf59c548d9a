package main

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

const tableHeader = `| workload | thousand events per CPU-second | MB per CPU-second | thousand events per second | peak MiB | CPU against its floor | events per CPU-second against the peer |
|---|--:|--:|--:|--:|---|---|
`

func (r result) perCPUSecond(t timed) float64 { return r.events / 1e3 / t.cpu.Seconds() }

func ratio(name string, over, under timed) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%.1f× %s", over.cpu.Seconds()/under.cpu.Seconds(), name)
}

func (r result) row() string {
	return fmt.Sprintf("| %s | %.0f | %.0f | %.0f | %d | %s | %s |\n", r.name, r.perCPUSecond(r.ours), r.bytes/1e6/r.ours.cpu.Seconds(),
		r.events/1e3/r.ours.wall.Seconds(), r.ours.peak>>20, ratio(r.floor.name, r.ours, r.floor), ratio(r.peer.name, r.peer, r.ours))
}

// chart draws a pair of bars for each workload that the peer has run.
func chart(results []result) string {
	const left, width, top, step = 210.0, 400.0, 44, 42
	results = slices.DeleteFunc(results, func(r result) bool { return r.peer.name == "" })
	most := 0.0
	for _, r := range results {
		most = max(most, r.perCPUSecond(r.ours))
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/><text x="12" y="24" font-weight="bold">Thousand events per CPU-second</text>`+"\n", top+step*len(results))
	for i, r := range results {
		y := top + step*i
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="end">%s</text>`+"\n", left-10, y+20, html.EscapeString(r.name))
		for j, bar := range []struct {
			label, colour string
			value         float64
		}{{r.ours.name, "#2563eb", r.perCPUSecond(r.ours)}, {r.peer.name, "#9ca3af", r.perCPUSecond(r.peer)}} {
			length := width * bar.value / most
			fmt.Fprintf(&svg, `<rect x="%.0f" y="%d" width="%.0f" height="14" fill="%s"/><text x="%.0f" y="%d">%.0f %s</text>`+"\n",
				left, y+16*j, length, bar.colour, left+length+6, y+16*j+12, bar.value, html.EscapeString(bar.label))
		}
	}
	return svg.String() + "</svg>\n"
}
