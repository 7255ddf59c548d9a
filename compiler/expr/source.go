package expr

import (
	"slices"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// span is a range of bytes in an expression.
type span struct{ start, end int }

// to gives the smallest span that covers both.
func (s span) to(other span) span { return span{min(s.start, other.start), max(s.end, other.end)} }

// source is the text of one expression.
type source struct {
	model.Text
	tokens []lexer.Token
	// runeOffsets turns the parser's positions, which count runes, into bytes.
	runeOffsets []int
}

// lex keeps the tokens up to the first mistake, which the parser then reports.
func (s *source) lex() {
	for offset := range s.Value {
		s.runeOffsets = append(s.runeOffsets, offset)
	}
	s.runeOffsets = append(s.runeOffsets, len(s.Value))
	scanner := lexer.New()
	scanner.Reset(file.NewSource(s.Value))
	for token, err := scanner.Next(); err == nil && token.Kind != lexer.EOF; token, err = scanner.Next() {
		s.tokens = append(s.tokens, token)
	}
}

func (s *source) span(at file.Location) span {
	offset := func(runes int) int { return s.runeOffsets[max(0, min(runes, len(s.runeOffsets)-1))] }
	return span{offset(at.From), offset(max(at.From, at.To))}
}

// tokenAt gives the index of the first token that starts at or after offset.
func (s *source) tokenAt(offset int) int {
	index, _ := slices.BinarySearchFunc(s.tokens, offset, func(token lexer.Token, offset int) int {
		return s.span(token.Location).start - offset
	})
	return index
}

// withNext extends a span over the token that follows it.
func (s *source) withNext(at span) span {
	if next := s.tokenAt(at.end); next < len(s.tokens) {
		return at.to(s.span(s.tokens[next].Location))
	}
	return at
}

// balanced extends a span until its brackets pair up, since the syntax tree does not record them.
func (s *source) balanced(at span) span {
	first, last := s.tokenAt(at.start), s.tokenAt(at.end)
	depth, lowest := 0, 0
	for _, token := range s.tokens[first:last] {
		depth += nesting(token)
		lowest = min(lowest, depth)
	}
	for open := depth - lowest; open > 0 && last < len(s.tokens); last++ {
		open += nesting(s.tokens[last])
		at = at.to(s.span(s.tokens[last].Location))
	}
	for ; lowest < 0 && first > 0; first-- {
		lowest += nesting(s.tokens[first-1])
		at = at.to(s.span(s.tokens[first-1].Location))
	}
	return at
}

// nesting is 1 for an opening bracket, -1 for a closing one, and 0 for any other token.
func nesting(token lexer.Token) int {
	switch {
	case token.Is(lexer.Bracket, "(", "[", "{"):
		return 1
	case token.Is(lexer.Bracket):
		return -1
	default:
		return 0
	}
}

func (s *source) pos(at span) diag.Pos {
	at = s.balanced(at)
	return s.At(at.start, at.end)
}

func (s *source) text(at span) string {
	at = s.balanced(at)
	return s.Value[at.start:at.end]
}
