package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Guard is a test of the text around a position, which RE2 has no syntax for.
type Guard struct {
	// Name is the Go name of the function in Holds.
	Name  string
	Holds func(s string, i int) bool
}

// Guards lists every guard that a marked expression can name.
var Guards = []Guard{
	{"AtWordEdge", AtWordEdge},
	{"NotAtWordEdge", NotAtWordEdge},
	{"NotAfterBackslash", NotAfterBackslash},
	{"NotAfterDigit", NotAfterDigit},
	{"NotAfterDot", NotAfterDot},
	{"NotAfterHex", NotAfterHex},
	{"NotInNumber", NotInNumber},
	{"NotBeforeDigit", NotBeforeDigit},
	{"NotBeforeFraction", NotBeforeFraction},
}

// byteAt gives 0 outside the text.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func isLetter(b byte) bool { return b|0x20-'a' <= 'z'-'a' }

func isHex(b byte) bool { return isDigit(b) || b|0x20-'a' <= 'f'-'a' }

// AtWordEdge is \b for which the letters and digits of every script belong to words.
func AtWordEdge(s string, i int) bool {
	before, after := byteAt(s, i-1), byteAt(s, i)
	if before|after < utf8.RuneSelf {
		return word.bytes[before] != word.bytes[after]
	}
	last, _ := utf8.DecodeLastRuneInString(s[:i])
	next, _ := utf8.DecodeRuneInString(s[i:])
	return isOfWord(last) != isOfWord(next)
}

func isOfWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || unicode.Is(unicode.Pc, r)
}

// NotAtWordEdge is the opposite of AtWordEdge.
func NotAtWordEdge(s string, i int) bool { return !AtWordEdge(s, i) }

// NotAfterBackslash is (?<!\\).
func NotAfterBackslash(s string, i int) bool { return byteAt(s, i-1) != '\\' }

// NotAfterDigit is (?<!\d).
func NotAfterDigit(s string, i int) bool { return !isDigit(byteAt(s, i-1)) }

// NotAfterDot is (?<!\.).
func NotAfterDot(s string, i int) bool { return byteAt(s, i-1) != '.' }

// NotAfterHex is (?<![[:xdigit:]]).
func NotAfterHex(s string, i int) bool { return !isHex(byteAt(s, i-1)) }

// NotInNumber holds unless a digit, a dot or a sign comes before the position.
func NotInNumber(s string, i int) bool {
	b := byteAt(s, i-1)
	return !isDigit(b) && b != '.' && b != '+' && b != '-'
}

// NotBeforeDigit is (?!\d).
func NotBeforeDigit(s string, i int) bool { return !isDigit(byteAt(s, i)) }

// NotBeforeFraction is (?!\.\d).
func NotBeforeFraction(s string, i int) bool { return byteAt(s, i) != '.' || !isDigit(byteAt(s, i+1)) }

// LineStart gives the first position from i on where a line begins, or -1.
func LineStart(s string, i int) int {
	if i == 0 {
		return 0
	}
	distance := strings.IndexByte(s[i-1:], '\n')
	if distance < 0 {
		return -1
	}
	return i + distance
}
