package pattern

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// needs gives a literal that every match contains, and the fewest bytes that a match has.
func needs(tree *syntax.Regexp) (literal string, shortest int) {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD in a pattern also matches any invalid byte, so a match need not contain such a literal.
		if text := string(tree.Rune); tree.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(text, utf8.RuneError) {
			return text, len(text)
		}
		return "", len(tree.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "", 1
	case syntax.OpCapture, syntax.OpPlus:
		return needs(tree.Sub[0])
	case syntax.OpRepeat:
		literal, shortest = needs(tree.Sub[0])
		if tree.Min > 0 {
			return literal, shortest * tree.Min
		}
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			text, length := needs(part)
			shortest += length
			if len(text) > len(literal) {
				literal = text
			}
		}
		return literal, shortest
	}
	return "", 0
}

// MayMatch is false only for text that has no match.
func (p *Pattern) MayMatch(text string) bool {
	return len(text) >= p.shortest && strings.Contains(text, p.literal)
}

// MayMatchInside is false only if no string in the JSON has a match. It allows for escapes that hide the literal.
func (p *Pattern) MayMatchInside(json string) bool {
	return p.MayMatch(json) || strings.Contains(json, `\`) && (p.hasEscapable || lex.HasCodeEscape(json))
}

// leads reports whether the tree begins with ^, or with the literal. A Finder then looks for that by itself.
func leads(tree *syntax.Regexp, literal string) bool {
	for tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture {
		tree = tree.Sub[0]
	}
	return tree.Op == syntax.OpBeginText || tree.Op == syntax.OpLiteral && string(tree.Rune) == literal
}
