package intake

import (
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
)

// nextChunkSize gives the usual size, whose memory is reused, unless the source is known to have far less.
func (s *stream) nextChunkSize() int {
	usual := s.reader.intake.chunkSize
	bounded, isBounded := s.call.source.(driver.Bounded)
	if !isBounded || s.decoded != nil {
		return usual
	}
	// One spare byte lets the same read find the end.
	needed := int64(len(s.tail)) + bounded.Left() + 1
	if needed > int64(usual/8) {
		return usual
	}
	return int(needed)
}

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
