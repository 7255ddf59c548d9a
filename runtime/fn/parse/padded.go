package parse

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

const (
	wordSize = 8
	// blockSize is how many bytes are classified at once.
	blockSize = 32
)

// groupSeparator is what auditd writes in place of a space, before the fields that it adds to a record.
const groupSeparator = 0x1d

// isBlank reports whether a byte ends a value that has no quotes.
func isBlank(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' || b == groupSeparator }

// padding has a space and a backslash, which stop the searches of the two bitmaps. Zeros follow, enough to fill the
// last block and to read the longest lead. It has no =, so no lead reaches into it.
var padding = [2 + max(blockSize, longestLead)]byte{' ', '\\'}

// padded is a copy of a text with padding after it, and two bitmaps that have a bit for each of its bytes.
// A search reads a bitmap, and need not look for the end. Nothing checks bounds: a place given to a method
// must lie between 0 and the text's length, inclusive.
type padded struct {
	start unsafe.Pointer
	// blanks marks what isBlank takes, and quotes marks " and \.
	blanks, quotes bitmap
}

// pad copies text into one of the context's buffers, and reports whether it is all ASCII.
func pad(c *value.Context, text string) (_ padded, isASCII bool) {
	classified := (len(text) + 2 + blockSize - 1) / blockSize * blockSize
	// A search reads a word from the last byte of a bitmap.
	bitmapSize := classified/8 + wordSize
	textSize := len(text) + len(padding)
	size := textSize + 2*bitmapSize

	buffer := c.Buffer()
	*buffer = slices.Grow(*buffer, size)
	all := (*buffer)[:size]
	copy(all, text)
	*(*[len(padding)]byte)(all[len(text):]) = padding
	blanks, quotes := all[textSize:], all[textSize+bitmapSize:]
	isASCII = classify(all[:classified], blanks, quotes)
	return padded{unsafe.Pointer(&all[0]), bitmap{unsafe.Pointer(&blanks[0])}, bitmap{unsafe.Pointer(&quotes[0])}}, isASCII
}

func (p padded) byte(at int) byte { return *(*byte)(unsafe.Add(p.start, at)) }

// word gives the nth word from a place, for an n within the longest lead.
func (p padded) word(at, n int) uint64 { return wordAt(p.start, at+n*wordSize) }

func wordAt(start unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[wordSize]byte)(unsafe.Add(start, at))[:])
}

// bitmap has a bit for each byte of a padded text.
type bitmap struct{ start unsafe.Pointer }

// next gives the first marked place from at. There always is one, in the padding. Each round shifts up to seven bits
// out of a word, so it advances by only 56.
func (b bitmap) next(at int) int {
	for ; ; at += 64 - 8 {
		marks := wordAt(b.start, at>>3) >> (at & 7)
		if marks != 0 {
			return at + bits.TrailingZeros64(marks)
		}
	}
}

// classifyWords is the portable classify, and its definition. It fills padded's bitmaps for whole blocks of
// text, and reports whether they are all ASCII.
func classifyWords(text, blanks, quotes []byte) bool {
	const (
		ones  = lex.Ones
		highs = lex.Highs
		// gather, as a factor, moves the high bit of each byte into the top byte.
		gather = 0x0002040810204081
	)
	var all uint64
	for i := range len(text) / wordSize {
		word := binary.LittleEndian.Uint64(text[i*wordSize:])
		all |= word
		// Adding 0x80-n to seven bits sets the eighth unless they are below n.
		low := word &^ highs
		isTabToReturn := (low + ones*(0x80-'\t')) &^ (low + ones*(0x80-'\r'-1))
		notBlank := (low ^ ones*' ' + ones*0x7f) & (low ^ ones*groupSeparator + ones*0x7f) &^ isTabToReturn
		notQuote := (low ^ ones*'"' + ones*0x7f) & (low ^ ones*'\\' + ones*0x7f)
		blanks[i] = byte((highs &^ (notBlank | word)) * gather >> 56)
		quotes[i] = byte((highs &^ (notQuote | word)) * gather >> 56)
	}
	return all&highs == 0
}
