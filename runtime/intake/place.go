package intake

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/charset"
)

// shiftOf gives the Shift of a record, which must be a substring of the current text.
func (d *decoding) shiftOf(raw string) uint32 {
	if d.chunk != 0 {
		return uint32(addressOf(raw) - d.chunk)
	}
	return d.shiftOutsideChunk(raw)
}

// shiftOutsideChunk is a function of its own so that shiftOf stays small enough to be inlined.
func (d *decoding) shiftOutsideChunk(raw string) uint32 {
	if d.locator != nil {
		return d.locator.shiftOf(raw)
	}
	return d.shift
}

// AcceptCopy implements format.CopyTaker.
func (d *decoding) AcceptCopy(raw, start string, line int64) {
	chunk, locator, shift := d.chunk, d.locator, d.shift
	d.shift = d.shiftOf(start)
	d.chunk = 0
	d.locator = nil
	d.Accept(raw, line)
	d.chunk = chunk
	d.locator = locator
	d.shift = shift
}

func addressOf(text string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(text))) }

// locator finds where the records of a piece that was decoded to UTF-8 start in the input's own bytes. Saved positions
// count those bytes.
type locator struct {
	cursor *charset.Cursor
	// text and source are what is left of the piece, and shift is how far that is from the start of its chunk.
	text   string
	source []byte
	shift  uint32
}

// shiftOf gives a record's Shift. It must be called for the piece's records in their order.
func (l *locator) shiftOf(raw string) uint32 {
	// A format may have copied the text, and then the record has the place of the one before.
	skipped := addressOf(raw) - addressOf(l.text)
	if skipped < uintptr(len(l.text)) {
		passed := l.cursor.Advance(l.source, int(skipped))
		l.text = l.text[skipped:]
		l.source = l.source[passed:]
		l.shift += uint32(passed)
	}
	return l.shift
}
