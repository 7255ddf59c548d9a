package parse

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Searches read a word of eight bytes at a time. In (word - n*ones) &^ word & highs, the lowest bit
// that is set lies in the first byte below n.
const (
	wordSize = 8
	ones     = 0x0101010101010101
	highs    = 0x8080808080808080
)

// padding has a byte that stops each search, and then room to read the longest lead. It has no =, so no
// lead reaches into it.
var padding = [longestLead + wordSize]byte{0, '\\'}

// padded is a copy of a text with padding after it, which lets a search run without looking for the end.
// Nothing checks bounds: a place given to a method must lie between 0 and the text's length, inclusive.
type padded struct{ start unsafe.Pointer }

// pad copies text into one of the context's buffers.
func pad(c *value.Context, text string) padded {
	buffer := c.Buffer()
	*buffer = append(*buffer, text...)
	*buffer = append(*buffer, padding[:]...)
	return padded{unsafe.Pointer(unsafe.SliceData(*buffer))}
}

func (p padded) byte(at int) byte { return *(*byte)(unsafe.Add(p.start, at)) }

// word gives the nth word from a place, for an n within the longest lead.
func (p padded) word(at, n int) uint64 {
	return binary.LittleEndian.Uint64((*[wordSize]byte)(unsafe.Add(p.start, at+n*wordSize))[:])
}

// blank gives the place of the next space or control character, or the text's length.
func (p padded) blank(at int) int {
	for ; ; at += wordSize {
		word := p.word(at, 0)
		found := (word - ones*(' '+1)) & (^word & highs)
		if found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// quoteOrBackslash gives the place of the next " or \, or one beyond the text's length.
func (p padded) quoteOrBackslash(at int) int {
	for ; ; at += wordSize {
		word := p.word(at, 0)
		found := ((word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) & (^word & highs)
		if found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}
