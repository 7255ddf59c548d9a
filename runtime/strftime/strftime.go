// Package strftime takes time formats apart, for the compiler and for the functions that read and write times.
package strftime

import (
	"strings"
	"unicode/utf8"
)

// Piece is a directive of a format, or the literal text between two.
type Piece struct {
	// Text is the piece as the format spells it, from the byte offset Start.
	Text  string
	Start int
	// Verb is the character that ends a directive. It is Literal for text, and Unfinished if the format ends too soon.
	Verb rune
	// Padding is the last of the flags -, _ and 0, or zero without one.
	Padding byte
	// Width is the number before the verb, or zero.
	Width int
	// Colons counts those before the verb, as in %:z.
	Colons int
}

// These values of Piece.Verb mark the pieces that are not directives.
const (
	Literal rune = -1 - iota
	Unfinished
)

// Cut gives the piece that starts at a byte offset, which is within the format.
func Cut(format string, start int) Piece {
	if format[start] != '%' {
		text, _, _ := strings.Cut(format[start:], "%")
		return Piece{Text: text, Start: start, Verb: Literal}
	}
	p := Piece{Start: start, Verb: Unfinished}
	i := start + 1
	for ; i < len(format) && strings.IndexByte("-_0^#", format[i]) >= 0; i++ {
		if format[i] != '^' && format[i] != '#' {
			p.Padding = format[i]
		}
	}
	const widest = 1024
	for ; i < len(format) && isDigit(format[i]); i++ {
		p.Width = min(p.Width*10+int(format[i]-'0'), widest)
	}
	for ; i < len(format) && format[i] == ':'; i++ {
		p.Colons++
	}
	if i < len(format) {
		verb, size := utf8.DecodeRuneInString(format[i:])
		p.Verb = verb
		i += size
	}
	p.Text = format[start:i]
	return p
}

// Split gives the pieces of a format.
func Split(format string) (pieces []Piece) {
	for start := 0; start < len(format); {
		p := Cut(format, start)
		pieces = append(pieces, p)
		start = p.End()
	}
	return pieces
}

// shorthands are the verbs that stand for other formats.
var shorthands = map[rune]string{
	'F': "%Y-%m-%d", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'v': "%e-%b-%Y",
	'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	'c': "%a %b %e %H:%M:%S %Y", '+': "%a %b %e %H:%M:%S %Z %Y",
	'h': "%b", 'P': "%p", 'n': "%t",
}

// Expand gives the pieces of a format with each shorthand, such as %F, replaced by what it stands for, and %% by a
// literal. Those pieces have the Start of what they replace.
func Expand(format string) (pieces []Piece) {
	for _, p := range Split(format) {
		meaning, isShorthand := shorthands[p.Verb]
		switch {
		case p.Verb == '%':
			pieces = append(pieces, Piece{Text: "%", Start: p.Start, Verb: Literal})
		case isShorthand:
			for _, part := range Split(meaning) {
				part.Start = p.Start
				pieces = append(pieces, part)
			}
		default:
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// End is the offset after a piece that Cut or Split gave.
func (p Piece) End() int { return p.Start + len(p.Text) }

// Is reports whether the piece is a directive with one of these verbs.
func (p Piece) Is(verbs string) bool { return p.Verb > 0 && strings.ContainsRune(verbs, p.Verb) }

// Digits gives the usual number of digits of a directive that is a number of bounded length, and otherwise zero.
func (p Piece) Digits() int {
	switch p.Verb {
	case 'u', 'w':
		return 1
	case 'y', 'g', 'C', 'm', 'd', 'e', 'H', 'k', 'I', 'l', 'M', 'S', 'U', 'V', 'W':
		return 2
	case 'j':
		return 3
	case 'Y', 'G':
		return 4
	case 'f':
		if p.Width > 0 {
			return p.Width
		}
		return 6
	}
	return 0
}

// HasAllDigits reports whether a number is always written with as many digits as Digits gives.
func (p Piece) HasAllDigits() bool {
	isZeroPadded := p.Padding == '0' || p.Padding == 0 && !p.Is("ekl")
	return p.Digits() == 1 || p.Digits() > 1 && isZeroPadded
}

// StartsWithDigit reports whether the text of an expanded piece may start with a digit.
func (p Piece) StartsWithDigit() bool {
	return p.Digits() > 0 || p.Verb == 's' || p.Verb == Literal && isDigit(p.Text[0])
}

// StartsWithLetter reports whether the text of an expanded piece may start with an ASCII letter.
func (p Piece) StartsWithLetter() bool {
	return p.Is("aAbBpZ") || p.Verb == Literal && IsLetter(p.Text[0])
}

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
