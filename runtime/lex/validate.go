// Package lex reads and writes JSON tokens. The functions in this file validate; those in walk.go trust
// their input to be valid and compact.
package lex

import "unicode/utf8"

// Status is what a validating function found.
type Status uint8

// A token that is acceptable is Clean, or has the flags Escaped and BadUTF8. One that is not is Malformed, or
// Incomplete if the text ends within it.
const (
	Clean      Status = 0
	Escaped    Status = 1 << 0
	BadUTF8    Status = 1 << 1
	Malformed  Status = 1 << 2
	Incomplete Status = 1 << 3

	Failed = Malformed | Incomplete
)

// PlainEnd gives the index of the first quote, backslash, control or non-ASCII byte from i on, or len(text).
func PlainEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := MarkSpecial(Word(text[i : i+8])); found != 0 {
			return i + FirstMarked(found)
		}
	}
	for ; i < len(text); i++ {
		if b := text[i]; b == '"' || b == '\\' || b < ' ' || b >= utf8.RuneSelf {
			break
		}
	}
	return i
}

// StringBody validates a string from i, a character boundary inside it. It gives the index of the
// closing quote, or of the fault.
func StringBody(text string, i int) (int, Status) {
	status := Clean
	for {
		i = PlainEnd(text, i)
		if i == len(text) {
			return i, Incomplete
		}
		switch b := text[i]; {
		case b == '"':
			return i, status
		case b == '\\':
			end, fault := escape(text, i)
			if fault != Clean {
				return end, fault
			}
			i, status = end, status|Escaped
		case b < ' ':
			return i, Malformed
		default:
			for i < len(text) && text[i] >= utf8.RuneSelf {
				_, size := utf8.DecodeRuneInString(text[i:])
				if size == 1 {
					status |= BadUTF8
				}
				i += size
			}
		}
	}
}

// escape validates the escape whose backslash is at i, and gives its end or the index of the fault.
func escape(text string, i int) (int, Status) {
	if i+1 == len(text) {
		return len(text), Incomplete
	}
	if text[i+1] != 'u' {
		if unescaped[text[i+1]] == 0 {
			return i + 1, Malformed
		}
		return i + 2, Clean
	}
	for j := i + 2; j < i+6; j++ {
		if j == len(text) {
			return j, Incomplete
		}
		if b := text[j]; !isDigit(b) && (b|0x20)-'a' > 'f'-'a' {
			return j, Malformed
		}
	}
	return i + 6, Clean
}

// Scalar validates the number, true, false or null at i, and gives its end or the index of the fault.
func Scalar(text string, i int) (int, Status) {
	switch text[i] {
	case 't':
		return keyword(text, i, "true")
	case 'f':
		return keyword(text, i, "false")
	case 'n':
		return keyword(text, i, "null")
	}
	return Number(text, i)
}

func keyword(text string, i int, word string) (int, Status) {
	for j := range len(word) {
		if i+j == len(text) {
			return i + j, Incomplete
		}
		if text[i+j] != word[j] {
			return i + j, Malformed
		}
	}
	return i + len(word), Clean
}

// Number validates the number at i, and gives its end or the index of the fault.
func Number(text string, i int) (int, Status) {
	if i < len(text) && text[i] == '-' {
		i++
	}
	var status Status
	if i < len(text) && text[i] == '0' {
		i++
	} else {
		i, status = digits(text, i)
		if status != Clean {
			return i, status
		}
	}
	if i < len(text) && text[i] == '.' {
		i, status = digits(text, i+1)
		if status != Clean {
			return i, status
		}
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		i++
		if i < len(text) && (text[i] == '+' || text[i] == '-') {
			i++
		}
		return digits(text, i)
	}
	return i, Clean
}

func digits(text string, start int) (int, Status) {
	i := start
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	switch {
	case i > start:
		return i, Clean
	case i == len(text):
		return i, Incomplete
	}
	return i, Malformed
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// IsSpace reports whether b is JSON whitespace.
func IsSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t') }

// SkipSpace gives the index of the first byte from i on that is not whitespace, or len(text).
func SkipSpace(text string, i int) int {
	for i < len(text) && IsSpace(text[i]) {
		i++
	}
	return i
}
