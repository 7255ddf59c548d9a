package matcher

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Sizes count parts, each of which is about six lines of code.
const (
	// largestUnrolled is the size up to which counted repeats are written out, which is quicker than counting.
	largestUnrolled = 150
	// largest bounds the code for one expression.
	largest = 2000
)

// lower gives the parts of an expression, or false if it is left to regexp.
func lower(tree *syntax.Regexp, isMarked bool) (sequence, bool) {
	l := lowering{isMarked: isMarked}
	parts := l.lower(tree, place{})
	if l.size > largestUnrolled {
		l = lowering{isMarked: isMarked, isCompact: true}
		parts = l.lower(tree, place{})
	}
	return parts, !l.isRefused()
}

// lowering turns a syntax tree into parts.
type lowering struct {
	// isMarked says that named groups are guards and tokens, as in a pattern.Marked.
	isMarked bool
	// isCompact makes loops of counted repeats, where it can.
	isCompact     bool
	size          int
	isUnsupported bool
}

func (l *lowering) isRefused() bool { return l.isUnsupported || l.size > largest }

func (l *lowering) lower(tree *syntax.Regexp, at place) sequence {
	l.size++
	if l.isRefused() {
		return nil
	}
	switch tree.Op {
	case syntax.OpEmptyMatch:
		return nil
	case syntax.OpLiteral:
		return l.literal(tree)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return sequence{l.run(tree, tree, 1, 1)}
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return sequence{assertion(tree.Op)}
	case syntax.OpCapture:
		if l.isMarked && tree.Name != "" {
			return l.marked(tree, at)
		}
		opening, closing := mark{at, 2 * tree.Cap, tree.Name}, mark{at, 2*tree.Cap + 1, ""}
		return slices.Concat(sequence{opening}, l.lower(tree.Sub[0], at), sequence{closing})
	case syntax.OpConcat:
		var parts sequence
		for _, sub := range tree.Sub {
			parts = append(parts, l.lower(sub, at)...)
		}
		return parts
	case syntax.OpAlternate:
		at.isOptional = true
		var branches choice
		for _, sub := range tree.Sub {
			branches = append(branches, l.lower(sub, at))
		}
		return sequence{branches}
	case syntax.OpQuest:
		return l.repeat(tree, 0, 1, at)
	case syntax.OpStar:
		return l.repeat(tree, 0, unlimited, at)
	case syntax.OpPlus:
		return l.repeat(tree, 1, unlimited, at)
	case syntax.OpRepeat:
		return l.repeat(tree, tree.Min, tree.Max, at)
	}
	l.isUnsupported = true
	return nil
}

// literal gives plain text, but a class for each character that several byte sequences match, such as a letter under
// (?i).
func (l *lowering) literal(tree *syntax.Regexp) sequence {
	var parts sequence
	var plain literal
	for _, r := range tree.Rune {
		if !utf8.ValidRune(r) {
			l.isUnsupported = true
		}
		c := literalClass(r, tree.Flags)
		if len(c) == 2 && r != utf8.RuneError { // an invalid byte matches U+FFFD
			plain += literal(r)
			continue
		}
		if plain != "" {
			parts = append(parts, plain)
			plain = ""
		}
		parts = append(parts, &run{class: c, least: 1, most: 1})
	}
	if plain != "" {
		parts = append(parts, plain)
	}
	l.size += len(parts) - 1
	return parts
}

func literalClass(r rune, flags syntax.Flags) class {
	if flags&syntax.FoldCase != 0 {
		return foldedClass(r)
	}
	return class{r, r}
}

// classOf reports false unless the tree matches exactly one character.
func classOf(tree *syntax.Regexp) (class, bool) {
	switch {
	case tree.Op == syntax.OpCharClass:
		return tree.Rune, true
	case tree.Op == syntax.OpAnyChar:
		return class{0, unicode.MaxRune}, true
	case tree.Op == syntax.OpAnyCharNotNL:
		return class{0, '\n' - 1, '\n' + 1, unicode.MaxRune}, true
	case tree.Op == syntax.OpLiteral && len(tree.Rune) == 1 && utf8.ValidRune(tree.Rune[0]):
		return literalClass(tree.Rune[0], tree.Flags), true
	}
	return nil, false
}

// run gives a repeat of a tree that matches one character. whole is the syntax that the generated comment shows.
func (l *lowering) run(whole, character *syntax.Regexp, least, most int) *run {
	const boundsPerPart = 32
	c, _ := classOf(character)
	l.size += len(c) / boundsPerPart
	return &run{class: c, least: least, most: most, source: whole.String()}
}

func (l *lowering) repeat(tree *syntax.Regexp, least, most int, at place) sequence {
	body := tree.Sub[0]
	isLazy := tree.Flags&syntax.NonGreedy != 0 && least != most
	_, isClass := classOf(body)
	switch {
	case most == 0:
		return nil
	case isClass && !isLazy:
		return sequence{l.run(tree, body, least, most)}
	case isClass && most == unlimited:
		rest := l.run(tree, body, 0, unlimited)
		rest.isLazy = true
		if least == 0 {
			return sequence{rest}
		}
		return sequence{l.run(body, body, least, least), rest}
	case most == unlimited && canBeEmpty(body):
		// What regexp captures in an empty round depends on how its machine is built.
		l.isUnsupported = true
		return nil
	case l.isCompact && most != 1 && !isLazy && !canBeEmpty(body):
		rounds := l.lower(body, place{isOptional: true, isRepeated: true})
		return sequence{loop{body: rounds, least: least, most: most}}
	}
	at.isRepeated = at.isRepeated || most != 1
	var parts sequence
	for range least {
		parts = append(parts, l.lower(body, at)...)
	}
	at.isOptional = true
	if most == unlimited {
		return append(parts, loop{body: l.lower(body, at), most: unlimited, isLazy: isLazy})
	}
	// x{0,3} is (x(x(x)?)?)?, built from the inside.
	var optional sequence
	for range most - least {
		branches := choice{append(l.lower(body, at), optional...), nil}
		if isLazy {
			slices.Reverse(branches)
		}
		optional = sequence{branches}
		l.size++
	}
	return append(parts, optional...)
}

func canBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCapture, syntax.OpPlus:
		return canBeEmpty(tree.Sub[0])
	case syntax.OpRepeat:
		return tree.Min == 0 || canBeEmpty(tree.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, canBeEmpty)
	}
	return true
}
