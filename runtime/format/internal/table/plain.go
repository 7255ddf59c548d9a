package table

import (
	"math/bits"
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/scan"
)

const (
	// ones has the lowest bit of each byte of a word, and highs the highest.
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// copyPlain does the steps from next on for as long as their cells need no conversion, a word at a time.
// It gives the place in the row and the step at which it stopped.
//
// It checks no bounds: the row ends in eight zeros, at which every search stops, and json has room for
// all the keys and the row.
func (l *Layout) copyPlain(json, row []byte, at, next int, spans []scan.Span) (_ []byte, _, _ int) {
	from, to, n := unsafe.Pointer(unsafe.SliceData(row)), unsafe.Pointer(unsafe.SliceData(json)), len(json)
	separator := l.Separator[0]
	for ; next < len(l.steps); next++ {
		s := &l.steps[next]
		word := *wordAt(from, at)
		if uint16(word) == l.unsetCell && s.action == writeCell {
			at += 2
			continue
		}
		if s.Kind == Other || byte(word) == l.emptyStart {
			break
		}
		start := n + len(s.key)
		if *byteAt(to, n-1) == '{' {
			start--
			*keyAt(to, n) = *keyAt(unsafe.Pointer(&s.short), 1)
		} else {
			*keyAt(to, n) = *keyAt(unsafe.Pointer(&s.short), 0)
		}
		var length, end int
		if s.Kind == Text {
			length = copyText(unsafe.Add(to, start+1), unsafe.Add(from, at), uint64(separator)*ones)
			end = start + length + len(`""`)
			*byteAt(to, start), *byteAt(to, end-1) = '"', '"'
		} else {
			length = copyDigits(unsafe.Add(to, start), unsafe.Add(from, at))
			if length == 0 || length > 1 && byte(word) == '0' {
				break
			}
			if s.Kind == Decimal && *byteAt(from, at+length) == '.' && *byteAt(from, at+length+1)-'0' <= 9 {
				length += 1 + copyDigits(unsafe.Add(to, start+length+1), unsafe.Add(from, at+length+1))
			}
			end = start + length
		}
		if *byteAt(from, at+length) != separator {
			break
		}
		at, n = at+length+1, end
		if s.node != nil {
			spans[s.node.Field] = scan.Span{Start: uint32(start), End: uint32(end)}
		}
	}
	return json[:n], at, next
}

// wordAt relies on amd64 and arm64 being little-endian, and allowing unaligned words.
func wordAt(p unsafe.Pointer, i int) *uint64 { return (*uint64)(unsafe.Add(p, i)) }

func byteAt(p unsafe.Pointer, i int) *byte { return (*byte)(unsafe.Add(p, i)) }

func keyAt(p unsafe.Pointer, i int) *[shortKey]byte { return (*[shortKey]byte)(unsafe.Add(p, i)) }

// copyText copies whole words, and gives the length up to a separator or a byte that JSON would escape.
func copyText(to, from unsafe.Pointer, separators uint64) (i int) {
	for ; ; i += 8 {
		w := *(*uint64)(unsafe.Add(from, i))
		*(*uint64)(unsafe.Add(to, i)) = w
		// Each subtraction sets the high bit of the bytes that it looks for. Its borrow may also set that of later bytes,
		// which does no harm, since only the first is used.
		w = ((w ^ separators - ones) | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones) | (w - ones*' ') | w) & highs
		if w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
}

// copyDigits copies whole words, and gives the number of leading digits.
func copyDigits(to, from unsafe.Pointer) (i int) {
	for ; ; i += 8 {
		w := *(*uint64)(unsafe.Add(from, i))
		*(*uint64)(unsafe.Add(to, i)) = w
		w = ((w - ones*'0') | (w + ones*(0x7f-'9')) | w) & highs
		if w != 0 {
			return i + bits.TrailingZeros64(w)>>3
		}
	}
}
