package literal

import "github.com/pipec-dev/pipec/runtime/lex"

// filter tells quickly of most windows that no literal is filed under them. It has a bit for the hash of each window.
type filter struct {
	bits []uint64
	// factor hashes a word into the high bits, and pushes out the bytes that are not of the window.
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
func (f *filter) has(word uint64) uint8 {
	bit := word * f.factor >> (f.shift & 63)
	return uint8(f.bits[bit/64] >> (bit % 64) & 1)
}

// sightings has room for every offset in the stretch of text that is sifted at once.
type sightings [256]uint8

// sift notes the offsets whose windows the filter has, for as long as a word is left, and gives the next offset.
// It takes no branch on what it sees, since a processor cannot foretell that.
func (f *filter) sift(stretch string, stride int, room *sightings) (count uint8, next int) {
	// A store to room could change f, as far as the compiler knows, so f is read only once.
	bits, factor, shift := f.bits, f.factor, f.shift&63
	for last := len(stretch) - 8; next <= last; next += stride {
		room[count] = uint8(next)
		bit := lex.Word(stretch[next:next+8]) * factor >> shift
		var isSet uint8
		if bits[bit/64]&(1<<(bit%64)) != 0 {
			isSet = 1
		}
		count += isSet
	}
	return count, next
}
