package charset

import (
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Stream decodes an input that comes in parts. Unlike a transform.Reader it can go on after its input has ended,
// and knows which bytes each part of the text came from, so that a file can be resumed there.
type Stream struct {
	encoding Encoding
	decoder  transform.Transformer
	cursor   *Cursor
	// mayHaveMark is set until the first bytes have shown whether they are a byte-order mark.
	mayHaveMark bool
	// source has the input's bytes that Take has not yet given. source[:decoded] has been through the decoder. The
	// bytes are never overwritten.
	source  []byte
	decoded int
	// text is the part of buffer that is decoded and not yet read. err is returned once text is used up.
	text, buffer []byte
	err          error
}

// NewStream returns a Stream. With isAtStart, a UTF-8 byte-order mark in the first bytes overrides the encoding.
func NewStream(e Encoding, isAtStart bool) *Stream {
	s := &Stream{mayHaveMark: isAtStart}
	s.use(e)
	return s
}

func (s *Stream) use(e Encoding) {
	s.encoding = e
	s.decoder = e.NewDecoder()
	s.cursor = NewCursor(e)
}

// UseUTF8 makes the Stream pass bytes on as they are. It is for a caller that has seen the byte-order mark itself.
func (s *Stream) UseUTF8() {
	if s.encoding != encoding.Nop {
		s.use(encoding.Nop)
	}
}

// Encoding gives the encoding in use, which is nil for UTF-8.
func (s *Stream) Encoding() Encoding {
	if s.encoding == encoding.Nop {
		return nil
	}
	return s.encoding
}

// Read gives text, for which it reads the input at most once. ends says that the end of the input is that of
// the stream. Otherwise half a character waits for the next call.
func (s *Stream) Read(p []byte, input io.Reader, ends bool) (int, error) {
	if len(s.text) == 0 && s.err == nil {
		held := len(s.source)
		// An input that gives little at a time must not cost a new buffer for each read.
		if cap(s.source)-held <= len(p)/8 {
			s.source = slices.Grow(s.source, len(p))
		}
		var n int
		n, s.err = input.Read(s.source[held:min(held+len(p), cap(s.source))])
		s.source = s.source[:held+n]
		s.decode(ends && errors.Is(s.err, io.EOF))
	}
	n := copy(p, s.text)
	s.text = s.text[n:]
	if len(s.text) > 0 {
		return n, nil
	}
	err := s.err
	s.err = nil
	return n, err
}

func (s *Stream) decode(isLast bool) {
	if s.mayHaveMark {
		start := lex.View(s.source)
		if strings.HasPrefix(start, utf8Mark) {
			s.UseUTF8()
		} else if strings.HasPrefix(utf8Mark, start) && !isLast {
			return
		}
		s.mayHaveMark = false
	}
	rest := s.source[s.decoded:]
	// One byte of input decodes to at most three, the size of U+FFFD.
	room := len(rest) * len(replacement)
	s.buffer = slices.Grow(s.buffer[:0], room)[:room]
	written, read, _ := s.decoder.Transform(s.buffer, rest, isLast) // it can only lack the end of a character
	s.text = s.buffer[:written]
	s.decoded += read
}

// Take gives the bytes that the next n bytes of text came from. The Stream forgets them, and they never change.
func (s *Stream) Take(n int) []byte {
	size := min(s.cursor.Advance(s.source, n), s.decoded)
	taken := s.source[:size]
	s.source = s.source[size:]
	s.decoded -= size
	return taken
}

// Held gives how many bytes have been read from the input, and not taken.
func (s *Stream) Held() int { return len(s.source) }

// HoldsPartOfCharacter reports whether bytes have been read that give no text yet.
func (s *Stream) HoldsPartOfCharacter() bool { return len(s.source) > s.decoded }

// Forget drops the Held bytes, which the input must give again.
func (s *Stream) Forget() {
	s.source, s.text = nil, nil
	s.decoded = 0
	s.err = nil
	s.use(s.encoding)
}

// Shrink frees the memory that an idle Stream can do without.
func (s *Stream) Shrink() {
	s.source = slices.Clone(s.source)
	s.text = slices.Clone(s.text)
	s.buffer = nil
}
