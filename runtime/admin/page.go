package admin

import (
	"embed"
	"fmt"
	"html"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/drawing"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed page.html
	pageText string
)

func (s *server) page(w http.ResponseWriter, _ *http.Request) {
	topology := &drawing.Graph{Name: s.Name}
	node := func(component string) *drawing.Node {
		kind, name, _ := strings.Cut(component, ".")
		return topology.Node(drawing.Kind(kind), name)
	}
	for _, c := range s.graph.Status().Components {
		if strings.Contains(c.Name, ".") && !strings.HasPrefix(c.Name, "tables.") {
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
