package syslog

import "strings"

// at gives a byte of a text, or 0 past its end.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

// endsWord reports whether the text ends at i, or has a space there.
func endsWord(text string, i int) bool { return i >= len(text) || isSpace(text[i]) }

func skipSpaces(text string) string {
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

// longestWord is the most that RFC 5424 allows in a field of the header.
const longestWord = 255

// cutWord cuts before the first space or tab. If the word is longer than longestWord, it gives none.
func cutWord(text string) (word, rest string) {
	word = before(before(text[:min(len(text), longestWord+1)], ' '), '\t')
	if len(word) > longestWord {
		return "", text
	}
	return word, text[len(word):]
}

// before gives a text up to the first b, or all of it.
func before(text string, b byte) string {
	i := strings.IndexByte(text, b)
	if i < 0 {
		return text
	}
	return text[:i]
}

// cutColon removes a leading colon, with the spaces around it.
func cutColon(text string) (rest string, found bool) {
	rest = skipSpaces(text)
	if at(rest, 0) != ':' || at(rest, 1) == ':' { // two start an IPv6 address
		return text, false
	}
	return skipSpaces(rest[1:]), true
}

// leadingNumber reads the digits at the start of a text, up to nine of them.
func leadingNumber(text string) (n, digits int) {
	for digits < 9 && isDigit(at(text, digits)) {
		n = n*10 + int(text[digits]-'0')
		digits++
	}
	return n, digits
}

func isNumber(word string) bool { return word != "" && digitBytes.span(word) == len(word) }

// byteSet says of each byte whether it belongs.
type byteSet [256]bool

const (
	decimals     = "0123456789"
	alphabet     = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = alphabet + decimals
)

var (
	digitBytes  = setOf(decimals)
	letterBytes = setOf(alphabet)
)

func setOf(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

// printableBut gives the set of printable ASCII, without the space and the bytes in others.
func printableBut(others string) *byteSet {
	var set byteSet
	for b := byte('!'); b <= '~'; b++ {
		set[b] = strings.IndexByte(others, b) < 0
	}
	return &set
}

// andNonASCII adds the bytes of all other scripts to the set.
func (s *byteSet) andNonASCII() *byteSet {
	for b := 0x80; b < len(s); b++ {
		s[b] = true
	}
	return s
}

// span gives how many bytes at the start of a text are in the set.
func (s *byteSet) span(text string) int {
	for i := range len(text) {
		if !s[text[i]] {
			return i
		}
	}
	return len(text)
}

func (s *byteSet) hasAll(text string) bool { return s.span(text) == len(text) }
