// Package literal looks for many literals in a text at once, in time that hardly depends on their number.
package literal

import (
	"math/bits"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Set finds literals anywhere in a text. Goroutines may share it.
//
// Each literal is filed under a window: a few of its bytes that are rare among the literals, and so most likely in
// texts too. A search slides a window over the text, and compares only the literals that are filed under what it sees.
// Unlike an automaton, this takes memory for each literal and not for each of its bytes, and can skip ahead.
type Set struct {
	literals []string
	// few holds the literals that are each searched for alone.
	few   []int32
	tiers []tier
}

// classes groups literals by length, and gives each group the width of its windows. A literal belongs to the first
// class for which it has at least `shortest` bytes.
var classes = []struct{ shortest, width int }{{11, 8}, {4, 4}, {2, 2}, {1, 1}}

const (
	// mostAlone is how many literals of a class are quicker to search for one by one.
	mostAlone = 6
	// longestStride bounds the windows that one literal is filed under.
	longestStride = 16
	// scatter is an odd number with mixed bits: multiplying by it hashes a window into the high bits.
	scatter = 0x9e3779b97f4a7c15
)

// tier holds the literals of one class.
type tier struct {
	// width is the bytes in a window, and mask keeps that many of a word.
	width int
	mask  uint64
	// stride is how far the window moves. Each literal is filed under that many windows in a row, so one is seen.
	stride int
	filter filter
	// The entries of bucket b are entries[starts[b]:starts[b+1]].
	starts      []int32
	entries     []entry
	bucketShift uint
}

// entry says that a literal has a window at an offset.
type entry struct {
	window          uint64
	literal, offset int32
}

// NewSet prepares literals, which are known by their index.
func NewSet(literals []string) *Set {
	s := &Set{literals: literals}
	byClass := make([][]int32, len(classes))
	for i, text := range literals {
		if text == "" {
			s.few = append(s.few, int32(i))
			continue
		}
		class := 0
		for len(text) < classes[class].shortest {
			class++
		}
		byClass[class] = append(byClass[class], int32(i))
	}
	for class, members := range byClass {
		if len(members) <= mostAlone {
			s.few = append(s.few, members...)
		} else {
			s.tiers = append(s.tiers, newTier(literals, members, classes[class].width))
		}
	}
	return s
}

func newTier(literals []string, members []int32, width int) tier {
	t := tier{width: width, mask: ^uint64(0) >> (64 - 8*width), stride: longestStride}
	windows := 0
	for _, member := range members {
		own := len(literals[member]) - width + 1
		t.stride = min(t.stride, own)
		windows += own
	}
	// Windows that share a hash share a count, which at worst makes a choice a little poorer.
	countShift := shiftFor(4 * windows)
	counts := make([]int32, 1<<(64-countShift))
	count := func(text string, offset int) *int32 { return &counts[t.windowAt(text, offset)*scatter>>countShift] }
	for _, member := range members {
		for offset := range len(literals[member]) - width + 1 {
			*count(literals[member], offset)++
		}
	}
	entries := make([]entry, 0, len(members)*t.stride)
	for _, member := range members {
		text := literals[member]
		first := rarestRun(len(text)-width+1, t.stride, func(offset int) int { return int(*count(text, offset)) })
		for offset := first; offset < first+t.stride; offset++ {
			entries = append(entries, entry{window: t.windowAt(text, offset), literal: member, offset: int32(offset)})
			*count(text, offset)++ // so that similar literals choose different windows
		}
	}
	t.file(entries)
	return t
}

// shiftFor gives the shift that turns a hash into an index of a table with at least so many places.
func shiftFor(places int) uint { return uint(64 - bits.Len(uint(places-1))) }

// rarestRun gives the first of the `length` offsets in a row, below end, whose counts have the least sum.
func rarestRun(end, length int, count func(offset int) int) (first int) {
	sum := 0
	for offset := range length {
		sum += count(offset)
	}
	least := sum
	for offset := length; offset < end; offset++ {
		sum += count(offset) - count(offset-length)
		if sum < least {
			least = sum
			first = offset - length + 1
		}
	}
	return first
}

// file builds the filter and the buckets.
func (t *tier) file(entries []entry) {
	t.filter = newFilter(len(entries), t.width)
	t.bucketShift = shiftFor(len(entries))
	t.starts = make([]int32, 1<<(64-t.bucketShift)+1)
	for _, e := range entries {
		t.filter.add(e.window)
		t.starts[e.window*scatter>>t.bucketShift]++
	}
	for bucket := 1; bucket < len(t.starts); bucket++ {
		t.starts[bucket] += t.starts[bucket-1]
	}
	// Each start is now its bucket's end, and moves down as the bucket fills.
	t.entries = make([]entry, len(entries))
	for _, e := range entries {
		start := &t.starts[e.window*scatter>>t.bucketShift]
		*start--
		t.entries[*start] = e
	}
}

func (t *tier) windowAt(text string, offset int) uint64 { return wordAt(text, offset) & t.mask }

// wordAt loads up to eight bytes from an offset within the text, with zeros for those past its end.
func wordAt(text string, offset int) (word uint64) {
	if len(text) >= 8 {
		start := min(offset, len(text)-8)
		return lex.Word(text[start:]) >> (8 * (offset - start) & 63)
	}
	for i := len(text) - 1; i >= offset; i-- {
		word = word<<8 | uint64(text[i])
	}
	return word
}

// Find calls found with each literal that is in the text, at least once, and in no set order.
func (s *Set) Find(text string, found func(literal int)) {
	for _, literal := range s.few {
		if strings.Contains(text, s.literals[literal]) {
			found(int(literal))
		}
	}
	var room sightings
	for i := range s.tiers {
		t := &s.tiers[i]
		for start := 0; start+t.width <= len(text); {
			offsets, next := t.sift(text[start:], &room)
			for _, offset := range offsets {
				s.compare(t, text, start+int(offset), found)
			}
			start += next
		}
	}
}

// sift gives the offsets near the start of the text whose windows the filter has, and the offset to go on from.
func (t *tier) sift(text string, room *sightings) (offsets []uint8, next int) {
	const longest = len(room) - 1
	count, next := t.filter.sift(text[:min(len(text), longest)], t.stride, room)
	if len(text) > longest || next >= len(text) {
		return room[:count], next
	}
	// What is left is less than a word.
	rest := wordAt(text, next)
	for ; next+t.width <= len(text); next += t.stride {
		room[count] = uint8(next)
		count += t.filter.has(rest)
		rest >>= 8 * t.stride & 63
	}
	return room[:count], next
}

// compare reports the literals that have this window, and lie around it in the text.
func (s *Set) compare(t *tier, text string, at int, found func(literal int)) {
	window := t.windowAt(text, at)
	bucket := window * scatter >> (t.bucketShift & 63)
	for _, e := range t.entries[t.starts[bucket]:t.starts[bucket+1]] {
		start := at - int(e.offset)
		if e.window == window && start >= 0 && strings.HasPrefix(text[start:], s.literals[e.literal]) {
			found(int(e.literal))
		}
	}
}
