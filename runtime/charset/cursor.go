package charset

import (
	"errors"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// Cursor finds the bytes that a part of a decoded text came from, by decoding them again.
type Cursor struct {
	decoder transform.Transformer
	// owed is how many bytes of decoded text Advance was asked to pass, but has not, since they end inside a character.
	owed    int
	scratch [1024]byte
}

// NewCursor returns a Cursor at the start of a text.
func NewCursor(e Encoding) *Cursor { return &Cursor{decoder: e.NewDecoder()} }

// Advance passes n bytes of decoded text, and gives how many bytes of source they came from. source is what the
// Cursor has not yet passed.
func (c *Cursor) Advance(source []byte, n int) (passed int) {
	c.owed += n
	for c.owed > 2*utf8.UTFMax {
		written, read, _ := c.decoder.Transform(c.scratch[:min(c.owed-1, len(c.scratch))], source[passed:], true)
		if read == 0 {
			break
		}
		c.owed -= written
		passed += read
	}
	// For the last few characters, the source is given a byte at a time. With more, a stateful decoder such as that of
	// ISO-2022-JP would also consume the escape sequence that belongs to the next character.
	for end := passed + 1; c.owed > 0 && end <= len(source); end++ {
		written, read, err := c.decoder.Transform(c.scratch[:min(c.owed, len(c.scratch))], source[passed:end], end == len(source))
		c.owed -= written
		passed += read
		if errors.Is(err, transform.ErrShortDst) {
			break
		}
	}
	return passed
}
