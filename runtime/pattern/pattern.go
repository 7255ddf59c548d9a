// Package pattern is regular expressions that rule most text out before they run.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Pattern is a regular expression, with what every match must have.
type Pattern struct {
	*regexp.Regexp
	literal  string
	shortest int
	// hasEscapable says that JSON can hide the literal even without a \u escape.
	hasEscapable bool
}

// MustCompile is for an expression that the compiler has checked.
func MustCompile(source string) *Pattern {
	p := &Pattern{Regexp: regexp.MustCompile(source)}
	tree, _ := syntax.Parse(source, syntax.Perl) // it has compiled
	p.literal, p.shortest = needs(tree)
	p.hasEscapable = strings.ContainsFunc(p.literal, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '/' })
	return p
}

func needs(tree *syntax.Regexp) (literal string, shortest int) {
	switch tree.Op {
	case syntax.OpLiteral:
		// An invalid byte matches U+FFFD, without being it.
		if text := string(tree.Rune); tree.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(text, utf8.RuneError) {
			return text, len(text)
		}
		return "", len(tree.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "", 1
	case syntax.OpCapture, syntax.OpPlus:
		return needs(tree.Sub[0])
	case syntax.OpRepeat:
		if literal, shortest = needs(tree.Sub[0]); tree.Min > 0 {
			return literal, shortest * tree.Min
		}
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			text, length := needs(part)
			if shortest += length; len(text) > len(literal) {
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

// MayMatchInside is MayMatch for all the strings in JSON at once.
func (p *Pattern) MayMatchInside(json string) bool {
	return p.MayMatch(json) || strings.Contains(json, `\`) && (p.hasEscapable || lex.HasCodeEscape(json))
}

// MatchString reports whether the text has a match.
func (p *Pattern) MatchString(text string) bool {
	return p.MayMatch(text) && p.Regexp.MatchString(text)
}
