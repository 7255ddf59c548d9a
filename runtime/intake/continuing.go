package intake

import (
	"bytes"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// PassOver implements driver.Continuing.
func (s *stream) PassOver(offset int64) { s.sendFrom = offset }

// endsOldPart reports whether the uncut text ends exactly at the offset given to PassOver. Lines that wait for more of
// their record must be cut there. Otherwise they would share a piece with later lines, and be sent with them.
func (s *stream) endsOldPart(uncut []byte) bool {
	size := len(uncut)
	if s.decoded != nil {
		size = s.decoded.Held()
	}
	return s.sendFrom > 0 && s.position.Offset+int64(size) == s.sendFrom
}

// FlushWith implements driver.Continuing.
func (s *stream) FlushWith(sequel string) (borrowed int) {
	spanning, maySpan := s.framer.(format.Spanning)
	if maySpan && s.decoded == nil {
		borrowed = spanning.Continuation(lex.View(s.tail), sequel)
	}
	if borrowed == 0 {
		s.Flush()
		return 0
	}
	// The whole tail is about to be cut, so the stream's own text is taken up to here.
	ownEnd := s.position
	ownEnd.Offset += int64(len(s.tail))
	ownEnd.Line += int64(bytes.Count(s.tail, []byte("\n")))
	s.ownEnd = &ownEnd
	s.end(call{flushes: true}, sequel[:borrowed])
	if len(s.tail) > 0 {
		return 0 // the program has given up before the record was sent, so the sequel must keep its lines
	}
	s.ownEnd = nil
	s.position = ownEnd
	return borrowed
}

// DelayProgress implements driver.Continuing.
func (s *stream) DelayProgress() (resume func()) { return s.sequence.Next(func() {}).Settle }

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
