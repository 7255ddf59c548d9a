package admin

import (
	"embed"
	"fmt"
	"html"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/drawing"
	"github.com/pipec-dev/pipec/runtime/flow"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed page.html
	pageText string
)

// page serves the status page with its graph. page.js then fills in the figures from /status.json.
func (s *server) page(w http.ResponseWriter, _ *http.Request) {
	topology := &drawing.Graph{Name: s.Name}
	node := func(component string) *drawing.Node {
		kind, name, _ := strings.Cut(component, ".")
		return topology.Node(drawing.Kind(kind), name)
	}
	for _, c := range s.graph.Status().Components {
		isDrawn := c.Name != flow.LettersName && !strings.HasPrefix(c.Name, "tables.")
		if isDrawn {
			// The text also makes the node wide enough for the figures that replace it.
			node(c.Name).Detail = "waiting for figures"
		}
		for _, next := range c.Next {
			node(c.Name).Link(node(next), "")
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:")
	fmt.Fprintf(w, pageText, html.EscapeString(s.Name), topology.SVG(), html.EscapeString(s.Version))
}
