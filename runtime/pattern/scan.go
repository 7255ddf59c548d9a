package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Class is a set of characters. An invalid byte counts as U+FFFD, as it does for regexp.
type Class struct {
	bytes  [256]bool
	bounds []rune
}

// NewClass takes the first and the last character of each range, in order.
func NewClass(bounds ...rune) Class {
	c := Class{bounds: bounds}
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= min(pair[1], 0xff); r++ {
			c.bytes[r] = true
		}
	}
	return c
}

// Has tests a byte. It is for a class that has all or none of what lies beyond ASCII.
func (c *Class) Has(b byte) bool { return c.bytes[b] }

// Take gives the position after count characters of the class, or -1 if there are fewer at i.
func (c *Class) Take(s string, i, count int) int {
	end, passed := c.pass(s, i, count)
	if passed < count {
		return -1
	}
	return end
}

// Skip gives the position after the characters of the class at i, of which it passes no more than most.
func (c *Class) Skip(s string, i, most int) int {
	end, _ := c.pass(s, i, most)
	return end
}

// pass moves over up to most characters of the class, and gives the position after them and their count.
func (c *Class) pass(s string, i, most int) (end, passed int) {
	for ; passed < most && i < len(s); passed++ {
		has, size := c.bytes[s[i]], 1
		if s[i] >= utf8.RuneSelf {
			has, size = c.decode(s[i:])
		}
		if !has {
			break
		}
		i += size
	}
	return i, passed
}

// decode tests the first character of s.
func (c *Class) decode(s string) (has bool, size int) {
	r, size := utf8.DecodeRuneInString(s)
	// The bounds alternate between first and last, so a character that would be inserted at an odd index is in a range.
	index, isBound := slices.BinarySearch(c.bounds, r)
	return isBound || index%2 == 1, size
}

// Next gives the position after the character at i, or i+1 at the end.
func Next(s string, i int) int {
	if i >= len(s) || s[i] < utf8.RuneSelf {
		return i + 1
	}
	_, size := utf8.DecodeRuneInString(s[i:])
	return i + size
}

// Previous gives the position of the character that ends at i, or -1 at the start.
func Previous(s string, i int) int {
	_, size := utf8.DecodeLastRuneInString(s[:i])
	return i - max(size, 1)
}

// Until gives the position of the first stop from i on, or the end.
func Until(s string, i int, stop byte) int {
	// Most fields of a log are so short that testing two words is quicker than calling IndexByte.
	if i+16 <= len(s) {
		near := s[i : i+16]
		stops := lex.MarkByte(lex.Word(near), stop)
		if stops != 0 {
			return i + lex.FirstMarked(stops)
		}
		stops = lex.MarkByte(lex.Word(near[8:]), stop)
		if stops != 0 {
			return i + 8 + lex.FirstMarked(stops)
		}
		i += 16
	}
	distance := strings.IndexByte(s[i:], stop)
	if distance < 0 {
		return len(s)
	}
	return i + distance
}

// UntilEither is Until for two stops. It tests eight bytes at a time.
func UntilEither(s string, i int, one, other byte) int {
	for ; i+8 <= len(s); i += 8 {
		eight := lex.Word(s[i : i+8])
		stops := lex.MarkByte(eight, one) | lex.MarkByte(eight, other)
		if stops != 0 {
			return i + lex.FirstMarked(stops)
		}
	}
	for i < len(s) && s[i] != one && s[i] != other {
		i++
	}
	return i
}

var word = NewClass('0', '9', 'A', 'Z', '_', '_', 'a', 'z')

// IsBoundary is \b.
func IsBoundary(s string, i int) bool {
	return (i > 0 && word.bytes[s[i-1]]) != (i < len(s) && word.bytes[s[i]])
}
