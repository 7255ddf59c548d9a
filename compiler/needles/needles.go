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
	// mostSpellings bounds the texts that a part of an expression is spelled out as.
	mostSpellings = 64
	// largestClass bounds the characters in a class that is spelled out.
	largestClass = 12
)

// Of gives choices that all hold for every match of a valid expression, the most telling first. There may be none.
// Their characters have gone through fold, as those of the text that is searched must.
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
	// needs is set otherwise.
	needs []Choice
}

// choices gives what the part needs, the most telling first.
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

// class studies a character from ranges, each of which is its first and its last.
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

// sequence spells out each run of parts for as long as it can.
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

// either needs the best choice of one alternative or another.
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
