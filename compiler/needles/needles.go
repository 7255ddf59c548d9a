// Package needles finds literals that every match of a regular expression contains, so that a search for many
// literals at once can rule out most expressions.
package needles

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Choice is literals of which a match contains at least one. It is sorted, and no literal is empty.
type Choice []string

const (
	// mostSpellings is the most texts that are listed for one part of an expression, as "ab" and "ac" are for a[bc].
	mostSpellings = 64
	// largestClass is the most characters that are listed for a class.
	largestClass = 12
)

// Of gives choices that all hold for every match of a valid expression, those with the longest literals first. There
// may be none. Each character has gone through fold, so the text that is searched must go through it too.
func Of(expression string, fold func(rune) rune) []Choice {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return folder(fold).study(tree.Simplify()).choices()
}

// knowledge is what is known of the matches of a part of an expression.
type knowledge struct {
	// spellings, if not nil, is all the texts that the part can match.
	spellings []string
	// needs has choices that hold for every match. It is used only if spellings is nil.
	needs []Choice
}

// choices gives the choices that hold for every match of the part, those with the longest literals first.
func (k knowledge) choices() []Choice {
	if k.spellings == nil {
		slices.SortStableFunc(k.needs, func(a, b Choice) int {
			return cmp.Or(cmp.Compare(b.Shortest(), a.Shortest()), cmp.Compare(len(a), len(b)), slices.Compare(a, b))
		})
		return slices.CompactFunc(k.needs, slices.Equal)
	}
	if slices.Contains(k.spellings, "") {
		return nil
	}
	return []Choice{k.spellings}
}

// Shortest gives the length of the shortest literal.
func (c Choice) Shortest() int {
	return len(slices.MinFunc(c, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
}

// folder maps each character to the one that stands for it in a search, such as its lower case.
type folder func(rune) rune

func (f folder) study(tree *syntax.Regexp) knowledge {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return knowledge{spellings: []string{""}}
	case syntax.OpCharClass:
		return f.class(tree.Rune)
	case syntax.OpCapture:
		return f.study(tree.Sub[0])
	case syntax.OpPlus:
		return knowledge{needs: f.study(tree.Sub[0]).choices()}
	case syntax.OpQuest:
		return either([]knowledge{f.study(tree.Sub[0]), {spellings: []string{""}}})
	case syntax.OpLiteral:
		return sequence(f.characters(tree))
	case syntax.OpConcat:
		return sequence(f.studyEach(tree.Sub))
	case syntax.OpAlternate:
		return either(f.studyEach(tree.Sub))
	default:
		return knowledge{}
	}
}

func (f folder) studyEach(trees []*syntax.Regexp) (parts []knowledge) {
	for _, tree := range trees {
		parts = append(parts, f.study(tree))
	}
	return parts
}

// characters studies each character of a literal.
func (f folder) characters(literal *syntax.Regexp) (parts []knowledge) {
	for _, r := range literal.Rune {
		ranges := []rune{r, r}
		if literal.Flags&syntax.FoldCase != 0 {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				ranges = append(ranges, other, other)
			}
		}
		parts = append(parts, f.class(ranges))
	}
	return parts
}

// class studies a class of characters, given as pairs of the first and last of each range.
func (f folder) class(ranges []rune) knowledge {
	var spellings []string
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			// An invalid byte matches U+FFFD, without being it.
			if len(spellings) == largestClass || r == utf8.RuneError {
				return knowledge{}
			}
			spellings = append(spellings, string(f(r)))
		}
	}
	return knowledge{spellings: distinct(spellings)}
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// sequence combines parts that follow one another. It joins the spellings of neighbours until there would be too many.
func sequence(parts []knowledge) knowledge {
	var needs []Choice
	run := knowledge{spellings: []string{""}}
	isOneRun := true
	for _, part := range parts {
		if part.spellings != nil && len(run.spellings)*len(part.spellings) <= mostSpellings {
			run.spellings = joined(run.spellings, part.spellings)
			continue
		}
		isOneRun = false
		needs = append(needs, run.choices()...)
		run = part
		if part.spellings == nil {
			needs = append(needs, part.needs...)
			run = knowledge{spellings: []string{""}}
		}
	}
	if isOneRun {
		return run
	}
	return knowledge{needs: append(needs, run.choices()...)}
}

func joined(heads, tails []string) (texts []string) {
	for _, head := range heads {
		for _, tail := range tails {
			texts = append(texts, head+tail)
		}
	}
	return distinct(texts)
}

// either combines alternatives. If their spellings cannot be listed, a match contains a literal from the best choice of
// one of them.
func either(alternatives []knowledge) knowledge {
	var spellings, literals []string
	isSpelled, isNeeded := true, true
	for _, alternative := range alternatives {
		isSpelled = isSpelled && alternative.spellings != nil
		spellings = append(spellings, alternative.spellings...)
		choices := alternative.choices()
		if len(choices) == 0 {
			isNeeded = false
		} else {
			literals = append(literals, choices[0]...)
		}
	}
	switch {
	case isSpelled && len(spellings) <= mostSpellings:
		return knowledge{spellings: distinct(spellings)}
	case isNeeded:
		return knowledge{needs: []Choice{distinct(literals)}}
	}
	return knowledge{}
}
