package literal

import "github.com/pipec-dev/pipec/runtime/lex"

// filter is a Bloom filter with one hash, which quickly rules out most of the windows that no literal is filed under.
type filter struct {
	bits []uint64
	// Multiplying a word by factor hashes it into the high bits. The bytes beyond the window overflow, and do not count.
	factor uint64
	shift  uint
}

func newFilter(windows, width int) filter {
	const (
		bitsEach  = 48 // which keeps false alarms to 2%
		leastBits = 1 << 14
	)
	shift := shiftFor(max(windows*bitsEach, leastBits))
	return filter{bits: make([]uint64, 1<<(64-shift)/64), factor: scatter << (64 - 8*width), shift: shift}
}

func (f *filter) add(window uint64) {
	bit := window * f.factor >> f.shift
	f.bits[bit/64] |= 1 << (bit % 64)
}

// has gives 0 if the window at the start of a word was not added, and otherwise 1.
func (f *filter) has(word uint64) uint8 { return bitAt(f.bits, word*f.factor>>(f.shift&63)) }

// bitAt gives a bit as 0 or 1. Written so, it compiles to a bit test without a branch.
func bitAt(bits []uint64, index uint64) uint8 {
	var isSet uint8
	if bits[index/64]&(1<<(index%64)) != 0 {
		isSet = 1
	}
	return isSet
}

// sightings has room for every offset in the stretch of text that is sifted at once.
type sightings [256]uint8

// sift writes to room the offsets whose windows the filter has, for as long as eight bytes are left. It gives their
// count, and the first offset that it did not test. A branch on the filter's answer would often be mispredicted, so
// every offset is written, and the count advances only for a hit.
func (f *filter) sift(stretch string, stride int, room *sightings) (count uint8, next int) {
	// A store to room could change f, as far as the compiler knows, so f is read only once.
	bits, factor, shift := f.bits, f.factor, f.shift&63
	for last := len(stretch) - 8; next <= last; next += stride {
		room[count] = uint8(next)
		count += bitAt(bits, lex.Word(stretch[next:next+8])*factor>>shift)
	}
	return count, next
}
