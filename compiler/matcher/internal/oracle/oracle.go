// Package oracle holds generated matchers to package regexp, for tests.
package oracle

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/pattern"
)

// Case is an expression in both forms.
type Case struct {
	Find    pattern.Finder
	Pattern *pattern.Pattern
	Regexp  *regexp.Regexp
	tree    *syntax.Regexp
}

// New takes a valid expression and its matcher.
func New(source string, find pattern.Finder) *Case {
	tree, _ := syntax.Parse(source, syntax.Perl) // MustCompile reports the error
	return &Case{Find: find, Pattern: pattern.Compiled(source, find), Regexp: regexp.MustCompile(source), tree: tree}
}

// Compare reports a difference in any offset of any match.
func (c *Case) Compare(text string) error {
	var all [][]int
	for match := range c.Pattern.All(text) {
		all = append(all, slices.Clone(match))
	}
	want := c.Regexp.FindAllStringSubmatchIndex(text, -1)
	if !slices.EqualFunc(all, want, slices.Equal) {
		return fmt.Errorf("%#q in %q: got %v, want %v", c.Regexp, text, all, want)
	}
	first := c.Pattern.NewOffsets()
	found := c.Pattern.Find(text, first)
	if found != (want != nil) || found != c.Pattern.MatchString(text) || found && !slices.Equal(first, want[0]) {
		return fmt.Errorf("%#q in %q: the first match is %v %v, want the first of %v", c.Regexp, text, found, first, want)
	}
	return nil
}

// Try compares on random texts that match, or nearly do.
func (c *Case) Try(random *rand.Rand, count int) error {
	for range count {
		err := c.Compare(c.Text(random))
		if err != nil {
			return err
		}
	}
	return nil
}

var noise = []string{
	"a", "b", "c", "A", "k", "K", "\u212a", "ſ", "0", "1", "_", " ", ".", "-", `"`, "\n", "é", "É", "世", "😀", "\ufffd", "\xff", "\xc3", "\xa9", "\xe4\xb8",
}

// Text gives one or two likely matches, often damaged.
func (c *Case) Text(random *rand.Rand) string {
	text := example(random, c.tree)
	if random.IntN(3) == 0 {
		text += example(random, c.tree)
	}
	for range random.IntN(4) {
		from := random.IntN(len(text) + 1)
		to := min(len(text), from+random.IntN(2))
		text = text[:from] + noise[random.IntN(len(noise))] + text[to:]
	}
	return text
}

// example gives a text that matches, but for assertions.
func example(random *rand.Rand, tree *syntax.Regexp) string {
	parts := tree.Sub
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase != 0 && random.IntN(2) == 0 {
			return strings.ToLower(string(tree.Rune))
		}
		return string(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return noise[random.IntN(len(noise))]
	case syntax.OpCharClass:
		return member(random, tree.Rune)
	case syntax.OpAlternate:
		parts = parts[random.IntN(len(parts)):][:1]
	case syntax.OpQuest:
		parts = parts[:random.IntN(2)]
	case syntax.OpStar, syntax.OpPlus:
		parts = slices.Repeat(parts, random.IntN(4)+random.IntN(2)*random.IntN(3))
		if tree.Op == syntax.OpPlus {
			parts = append(parts, tree.Sub[0])
		}
	case syntax.OpRepeat:
		parts = slices.Repeat(parts, tree.Min+random.IntN(max(tree.Max-tree.Min+1, 2)))
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(example(random, part))
	}
	return text.String()
}

// member prefers the characters of noise, which the rest of an expression is likely to have too.
func member(random *rand.Rand, bounds []rune) string {
	text := noise[random.IntN(len(noise))]
	index, isBound := slices.BinarySearch(bounds, []rune(text)[0])
	if isBound || index%2 == 1 || len(bounds) == 0 {
		return text
	}
	pair := bounds[2*random.IntN(len(bounds)/2):]
	return string(pair[0] + random.Int32N(min(pair[1]-pair[0]+1, 26)))
}
