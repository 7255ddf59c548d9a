package json

import "strings"

// skipper finds the end of a bad record, which may take several calls with further text.
//
// The record ends at the first line that is indented no further than the record itself, so a line that was cut never
// swallows the next. The closing bracket of a pretty-printed record still belongs to it. With balanced, it also ends
// where its brackets balance.
type skipper struct {
	// start is the walker's state before the record, and indent how far the record is indented.
	start    state
	indent   int
	balanced bool
	// opening is a copy of the Format's opening.
	opening string

	depth             int
	inString, escaped bool
	// column is how far the current line is indented, while atLineStart.
	column      int
	atLineStart bool
	// last is the latest byte that is not whitespace.
	last byte
}

// skip gives how much of the text belongs to the record, and if it found its end, the state there.
func (s *skipper) skip(text string) (n int, after state, found bool) {
	inArray := s.start.place == beforeElement
	for i := range len(text) {
		b := text[i]
		switch {
		case b == '\n':
			s.atLineStart = true
			s.column = 0
			s.inString = false
			s.escaped = false
			continue
		case b == ' ' || b == '\t' || b == '\r':
			s.column++
			s.escaped = false
			continue
		case s.atLineStart && (s.column == 0 || s.column <= s.indent && (b == '{' || b == '}' || b == ']')):
			return s.endAtLine(i, b)
		case b == '{' && s.opening != "" && s.last != 0 && !inArray && strings.HasPrefix(text[i:], s.opening):
			return i, state{}, true
		}
		s.atLineStart = false
		s.last = b
		switch {
		case !s.balanced:
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString = b != '"'
			s.escaped = b == '\\'
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
		case inArray && s.depth <= 0 && (b == ',' || b == ']'):
			return i, state{afterElement, s.start.enveloped}, true
		case b == '}' || b == ']':
			s.depth--
			if s.depth == 0 && !inArray {
				return i + 1, state{}, true
			}
		}
	}
	if s.atLineStart {
		// The indentation may be the next record's.
		return len(text) - min(s.column, s.indent, len(text)), state{}, false
	}
	return len(text), state{}, false
}

// endAtLine ends the record at the line whose first byte, b, is at i.
func (s *skipper) endAtLine(i int, b byte) (n int, after state, found bool) {
	inArray := s.start.place == beforeElement
	switch {
	case inArray && b == '}':
		return i + 1, state{afterElement, s.start.enveloped}, true
	case inArray && b == ']':
		return i, state{afterElement, s.start.enveloped}, true
	case b == '}' || b == ']':
		return i + 1, state{}, true
	case inArray && (s.last == ',' || s.column > 0):
		return max(i-s.column, 0), s.start, true
	}
	return max(i-s.column, 0), state{}, true
}
