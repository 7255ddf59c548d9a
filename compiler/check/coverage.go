package check

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// pattern is one match_value of a routing rule. Every string that matches it contains text: as a whole, at its start,
// at its end or anywhere, as kind says. If regex is not nil, the string must match that as well.
type pattern struct {
	kind  model.MatchType
	text  string
	regex *regexp.Regexp
	// isUnanchored says that a match of regex is still a match when text is added around it.
	isUnanchored bool
	// parts has each literal text that every match of regex contains, with its kind.
	parts []pattern
}

// kindByAnchors gives the kind of a literal by whether it is anchored at the start, and at the end.
var kindByAnchors = map[[2]bool]model.MatchType{{true, true}: model.Exact, {true, false}: model.Prefix, {false, true}: model.Suffix, {false, false}: model.Contains}

// patternOf turns a regular expression into a plain comparison if it is one, as ^abc is a prefix. Otherwise the pattern
// keeps the regex, and its text is the longest literal that every match contains.
func patternOf(regex *regexp.Regexp) pattern {
	tree, _ := syntax.Parse(regex.String(), syntax.Perl) // it has compiled
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	atStart, atEnd := parts[0].Op == syntax.OpBeginText, parts[len(parts)-1].Op == syntax.OpEndText
	if atStart {
		parts = parts[1:]
	}
	if atEnd {
		parts = parts[:len(parts)-1]
	}
	isOptional := func(part *syntax.Regexp) bool { return part.Op == syntax.OpStar || part.Op == syntax.OpEmptyMatch }
	for !atEnd && len(parts) > 0 && isOptional(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	for !atStart && len(parts) > 0 && isOptional(parts[0]) {
		parts = parts[1:]
	}
	p := pattern{kind: kindByAnchors[[2]bool{atStart, atEnd}]}
	for i, part := range parts {
		if part.Op != syntax.OpLiteral || part.Flags&syntax.FoldCase != 0 {
			continue
		}
		literal := pattern{kind: kindByAnchors[[2]bool{atStart && i == 0, atEnd && i == len(parts)-1}], text: string(part.Rune)}
		if len(parts) > 1 {
			p.parts = append(p.parts, literal)
		}
		if len(literal.text) > len(p.text) {
			p.kind = literal.kind
			p.text = literal.text
		}
	}
	if len(parts) > 1 || len(parts) == 1 && p.text == "" {
		p.regex = regex
		p.isUnanchored = isUnanchored(tree)
		if p.text == "" {
			p.kind = model.Contains
		}
	}
	return p
}

// isUnanchored reports whether an expression has no anchor and no word boundary.
func isUnanchored(tree *syntax.Regexp) bool {
	isAnchor := tree.Op >= syntax.OpBeginLine && tree.Op <= syntax.OpNoWordBoundary
	return !isAnchor && !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !isUnanchored(sub) })
}

func (p pattern) matches(text string) bool {
	switch {
	case p.regex != nil:
		return p.regex.MatchString(text)
	case p.kind == model.Exact:
		return text == p.text
	case p.kind == model.Prefix:
		return strings.HasPrefix(text, p.text)
	case p.kind == model.Suffix:
		return strings.HasSuffix(text, p.text)
	}
	return strings.Contains(text, p.text)
}

// covers reports whether p matches every text that later matches. The caller has found p's text within later's text.
func (p pattern) covers(later pattern) bool {
	switch {
	case later.kind == model.Exact:
		return p.matches(later.text)
	case p.regex != nil:
		return later.regex != nil && later.regex.String() == p.regex.String() || p.isUnanchored && p.matches(later.text)
	}
	return p.text == "" && p.kind != model.Exact || (p.kind == model.Contains || p.kind == later.kind) && p.matches(later.text)
}

// coverage is the patterns of earlier rules, indexed so that a look-up does not grow with their number.
type coverage struct {
	byText  map[string][]earlierPattern
	lengths []int
}

type earlierPattern struct {
	pattern
	rule *model.Rule
}

func newCoverage() *coverage { return &coverage{byText: map[string][]earlierPattern{}} }

func (c *coverage) add(p pattern, rule *model.Rule) {
	c.byText[p.text] = append(c.byText[p.text], earlierPattern{p, rule})
	if !slices.Contains(c.lengths, len(p.text)) {
		c.lengths = append(c.lengths, len(p.text))
	}
}

// ruleCovering gives an earlier rule that matches all that p does, or nil. It looks up each substring of p's text.
func (c *coverage) ruleCovering(p pattern) *model.Rule {
	for _, length := range c.lengths {
		for start := 0; start+length <= len(p.text) && (length > 0 || start == 0); start++ {
			for _, earlier := range c.byText[p.text[start:start+length]] {
				if earlier.covers(p) {
					return earlier.rule
				}
			}
		}
	}
	for _, part := range p.parts {
		rule := c.ruleCovering(part)
		if rule != nil {
			return rule
		}
	}
	return nil
}

// rulesCovering gives the rules that take all the patterns between them, or nil if some match is left.
func (c *coverage) rulesCovering(patterns []pattern) (rules []*model.Rule) {
	for _, p := range patterns {
		rule := c.ruleCovering(p)
		if rule == nil {
			return nil
		}
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// coversAll reports whether every value of a field is taken.
func (c *coverage) coversAll(field *types.Type) bool {
	if !field.IsListed() {
		return c.ruleCovering(pattern{kind: model.Contains}) != nil
	}
	count := 0
	for range field.Values() {
		// The patterns of a listed field are its values.
		count++
		if count > len(c.byText) {
			return false
		}
	}
	return true
}
