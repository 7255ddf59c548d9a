package matcher

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// class is a set of characters, as sorted pairs of the first and last of each range.
type class []rune

// foldedClass gives a character in all its cases.
func foldedClass(r rune) class {
	c := class{r, r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		c = append(c, other, other)
	}
	slices.Sort(c)
	return c
}

func (c class) isASCII() bool { return len(c) == 0 || c[len(c)-1] < utf8.RuneSelf }

// isBytewise reports whether the class has either all characters beyond ASCII or none. A run of it can then be found
// byte by byte, without decoding UTF-8.
func (c class) isBytewise() bool {
	return c.isASCII() || c[len(c)-2] <= utf8.RuneSelf && c[len(c)-1] == unicode.MaxRune
}

// bytes gives the bytes that can begin a character of the class.
func (c class) bytes() byteSet {
	set := byteSet{hasHigh: !c.isASCII()}
	for pair := range slices.Chunk(c, 2) {
		for r := pair[0]; r <= min(pair[1], unicode.MaxASCII); r++ {
			set.ascii[r] = true
		}
	}
	return set
}

// byteSet is the bytes that may come at a position for matching to go on from there. It may have bytes that lead to no
// match, but never lacks one that does.
type byteSet struct {
	ascii [utf8.RuneSelf]bool
	// hasHigh stands for all bytes beyond ASCII, and atEnd for the end of the text.
	hasHigh, atEnd bool
	// needsBoundary says that the position must also satisfy \b.
	needsBoundary bool
}

func anything() byteSet {
	set := byteSet{}.complement()
	set.atEnd = true
	return set
}

func wordBytes() byteSet { return class{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}.bytes() }

// complement gives the other bytes, without the end of the text.
func (s byteSet) complement() byteSet {
	other := byteSet{hasHigh: !s.hasHigh}
	for b, has := range s.ascii {
		other.ascii[b] = !has
	}
	return other
}

func (s byteSet) union(other byteSet) byteSet {
	for b, has := range other.ascii {
		s.ascii[b] = s.ascii[b] || has
	}
	s.hasHigh = s.hasHigh || other.hasHigh
	s.atEnd = s.atEnd || other.atEnd
	s.needsBoundary = s.needsBoundary && other.needsBoundary
	return s
}

// without gives the bytes that the other set lacks.
func (s byteSet) without(other byteSet) byteSet { return s.complement().union(other).complement() }

func (s byteSet) isEmpty() bool { return !s.hasHigh && !slices.Contains(s.ascii[:], true) }

func (s byteSet) isFull() bool { return s.complement().isEmpty() }

func (s byteSet) overlaps(other byteSet) bool {
	return s.atEnd && other.atEnd || !s.without(other.complement()).isEmpty()
}

// class gives the characters that begin with one of the bytes.
func (s byteSet) class() class {
	var c class
	extend := func(first, last rune) {
		if len(c) > 0 && c[len(c)-1] == first-1 {
			c[len(c)-1] = last
			return
		}
		c = append(c, first, last)
	}
	for b, has := range s.ascii {
		if has {
			extend(rune(b), rune(b))
		}
	}
	if s.hasHigh {
		extend(utf8.RuneSelf, unicode.MaxRune)
	}
	return c
}

// few lists the bytes if they are all ASCII and no more than two, and gives nil otherwise.
func (s byteSet) few() []rune {
	var members []rune
	for b, has := range s.ascii {
		if has {
			members = append(members, rune(b))
		}
	}
	if s.hasHigh || len(members) > 2 {
		return nil
	}
	return members
}
