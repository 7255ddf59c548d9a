package drawing

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
)

func TestEdgesGoRightAndNodesDoNotOverlap(t *testing.T) {
	var g Graph
	source := g.Node(Source, "in")
	source.Link(g.Node(Sink, "direct"), "")
	for i := range 40 {
		pipeline := g.Node(Pipeline, fmt.Sprint(i))
		source.Link(pipeline, "")
		pipeline.Link(g.Node(Sink, fmt.Sprint(i%7)), "")
	}
	l := g.layout()
	for ends, way := range l.ways {
		for i, s := range way {
			if s.column != way[0].column+i {
				t.Errorf("the edge from %s to %s skips a column", ends[0].ID(), ends[1].ID())
			}
		}
	}
	for _, column := range l.columns {
		for i := 1; i < len(column); i++ {
			above, below := column[i-1], column[i]
			if below.y-above.y < (above.height+below.height)/2 {
				t.Errorf("slots overlap at %v and %v in column %d", above.y, below.y, above.column)
			}
		}
	}
}

func TestANameStaysTextInThePicture(t *testing.T) {
	var g Graph
	g.Node(Source, `"><script>`+"\x1b").Link(g.Node(Sink, "out"), "disk")
	picture := g.SVG()
	err := xml.Unmarshal([]byte(picture), new(struct{}))
	if err != nil || strings.Contains(picture, "<script") {
		t.Errorf("%v in:\n%s", err, picture)
	}
}
