package intake

import (
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/value"
)

var _ driver.Choosing = (*reader)(nil)

// Formats implements driver.Choosing.
func (r *reader) Formats() []format.Format {
	formats := []format.Format{r.intake.source.Format}
	for _, route := range r.intake.router.Routes {
		if route.Format != nil {
			formats = append(formats, route.Format)
		}
	}
	return formats
}

// FormatFor implements driver.Choosing.
func (r *reader) FormatFor(meta value.Value) format.Format {
	in, w := r.intake, r.Workspace()
	defer w.Release(w.Mark())
	route := in.router.Resolve(in.router.ForName(&w.Context, meta), "")
	return in.formatOf(route, nil)
}

// Workspace implements driver.Choosing.
func (r *reader) Workspace() *event.Workspace {
	if r.workspace == nil {
		r.workspace = new(r.intake.component.Graph.NewWorkspace())
	}
	return r.workspace
}
