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

// endsOldPart reports whether the text that is not cut yet ends where the passing over does. Lines that were held
// beyond that place would be cut together with new ones, and sent with them.
func (s *stream) endsOldPart(uncut []byte) bool {
	size := len(uncut)
	if s.decoded != nil {
		size = s.decoded.Held()
	}
	return s.sendFrom > 0 && s.position.Offset+int64(size) == s.sendFrom
}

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
