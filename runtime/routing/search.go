package routing

import (
	"math"
	"math/bits"

	"github.com/pipec-dev/pipec/runtime/literal"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Sought is one value of a `contains` or a `regex` rule.
type Sought struct {
	Rule int
	// Literals are alternatives: the text must contain at least one of them. Every text contains the empty literal.
	Literals []string
	// Regex, if not nil, must match too.
	Regex *pattern.Pattern
}

// Search tries many rules on one field, with one search for all their literals. Goroutines may share it.
type Search struct {
	sought   []Sought
	literals *literal.Set
	// owners has, for each literal, the indexes of the Sought values that list it.
	owners [][]int
}

// NoRule is greater than the index of any rule.
const NoRule = math.MaxInt

// NewSearch takes values in the order of their rules.
func NewSearch(sought []Sought) *Search {
	s := &Search{sought: sought}
	var literals []string
	indexes := map[string]int{}
	for owner := range sought {
		for _, text := range sought[owner].Literals {
			index, isKnown := indexes[text]
			if !isKnown {
				index = len(literals)
				indexes[text] = index
				literals = append(literals, text)
				s.owners = append(s.owners, nil)
			}
			s.owners[index] = append(s.owners[index], owner)
		}
	}
	s.literals = literal.NewSet(literals)
	return s
}

// First gives the first rule that takes a field's value, or NoRule.
func (s *Search) First(c *value.Context, v value.Value) int {
	text, hasText := c.Label(v)
	if !hasText {
		return NoRule
	}
	// candidates has a bit for each of sought. Up to 4,096 of them need no allocation.
	var room [64]uint64
	candidates := append(room[:0], make([]uint64, len(s.sought)/64+1)...)
	s.literals.Find(text, func(literal int) {
		for _, owner := range s.owners[literal] {
			candidates[owner/64] |= 1 << (owner % 64)
		}
	})
	for i, word := range candidates {
		for ; word != 0; word &= word - 1 {
			candidate := &s.sought[64*i+bits.TrailingZeros64(word)]
			if candidate.Regex == nil || candidate.Regex.MatchString(text) {
				return candidate.Rule
			}
		}
	}
	return NoRule
}
