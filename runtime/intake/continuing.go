package intake

import (
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// PassOver implements driver.Continuing.
func (s *stream) PassOver(offset int64) { s.sendFrom = offset }

// SetOrigin implements driver.Continuing.
func (s *stream) SetOrigin(origin event.Origin) bool {
	in, w := s.reader.intake, s.reader.workspace
	origin.Source = in.source.Name
	route := in.router.ForName(&w.Context, origin.Meta)
	w.Release(event.Mark{})
	chosen := in.formatOf(route, nil)
	if chosen == nil {
		in.component.Counter("discarded_inputs").Add(1)
		return false
	}
	if route != s.route {
		// The tail is not cut yet, so a new framer can begin there.
		s.framer = format.Resume(chosen.NewFramer(w), s.Preamble())
		s.format = chosen
		_, s.isText = chosen.(format.Text)
	}
	s.origin = &origin
	s.route = route
	return true
}
