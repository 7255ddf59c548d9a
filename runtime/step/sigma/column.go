package sigma

import "github.com/pipec-dev/pipec/runtime/literal"

// shortestSought is the length from which a literal is sought in every event even if it triggers nothing.
const shortestSought = 4

// column is all that a group seeks in one field.
type column struct {
	field int
	// whole and numbers give the index of the needle for a whole value.
	whole   map[string]int
	numbers map[float64]int
	// Each of these searchers is nil if it has no literals. Its needles are numbered consecutively, from firstPrefix,
	// firstSuffix or firstInside.
	prefixes, suffixes                    *literal.Anchored
	inside                                *literal.Set
	firstPrefix, firstSuffix, firstInside int
}

// needle says what follows from finding a literal: effects[start:middle] are the leaves that it marks, and
// effects[middle:end] the conditions that it triggers.
type needle struct{ start, middle, end int32 }

// needleDraft is a needle that can still grow.
type needleDraft struct{ leaves, triggered []int32 }

// sought is the distinct literals of one kind in a column, each with its needle.
type sought struct {
	texts   []string
	needles []needleDraft
	byText  map[string]int
}

func (s *sought) add(text string, leaf int32, triggered []int32) {
	index, isKnown := s.byText[text]
	if !isKnown {
		index = len(s.texts)
		s.byText[text] = index
		s.texts = append(s.texts, text)
		s.needles = append(s.needles, needleDraft{})
	}
	n := &s.needles[index]
	n.leaves = append(n.leaves, leaf)
	n.triggered = append(n.triggered, triggered...)
}

func (b *builder) buildColumns() {
	leavesByColumn := make([]map[Op][]int32, len(b.columns))
	for i := range leavesByColumn {
		leavesByColumn[i] = map[Op][]int32{}
	}
	for i, draft := range b.drafts {
		byOp := leavesByColumn[b.leaves[i].column]
		byOp[draft.op] = append(byOp[draft.op], int32(i))
	}
	for i, byOp := range leavesByColumn {
		for op, leaves := range byOp {
			s := b.gather(leaves)
			if len(s.texts) > 0 {
				b.columns[i].seek(op, s.texts, len(b.needles))
				b.addNeedles(s.needles)
			}
		}
	}
}

func (b *builder) addNeedles(drafts []needleDraft) {
	for _, draft := range drafts {
		start := int32(len(b.effects))
		b.effects = append(b.effects, draft.leaves...)
		middle := int32(len(b.effects))
		b.effects = append(b.effects, draft.triggered...)
		b.needles = append(b.needles, needle{start: start, middle: middle, end: int32(len(b.effects))})
	}
}

// gather gives the literals that a column seeks for some leaves. A short one that triggers nothing is put in its leaf's
// unsought instead, and is tested only when that leaf is evaluated.
func (b *builder) gather(leaves []int32) sought {
	s := sought{byText: map[string]int{}}
	for _, index := range leaves {
		draft := &b.drafts[index]
		for _, text := range draft.texts {
			if draft.op == Contains && len(text) < shortestSought && draft.triggered == nil {
				b.leaves[index].unsought = append(b.leaves[index].unsought, text)
			} else {
				s.add(text, index, draft.triggered)
			}
		}
	}
	return s
}

// seek sets the literals of one kind, whose needles are numbered from first.
func (c *column) seek(op Op, texts []string, first int) {
	switch op {
	case Starts:
		c.prefixes = literal.NewPrefixes(texts)
		c.firstPrefix = first
	case Ends:
		c.suffixes = literal.NewSuffixes(texts)
		c.firstSuffix = first
	case Contains:
		c.inside = literal.NewSet(texts)
		c.firstInside = first
	case Equals:
		c.whole = make(map[string]int, len(texts))
		for i, text := range texts {
			c.whole[text] = first + i
		}
	default:
		c.numbers = make(map[float64]int, len(texts))
		for i, text := range texts {
			n, _ := parseNumber(text)
			c.numbers[n] = first + i
		}
	}
}

// find calls found with the needle of each literal that a folded value has.
func (c *column) find(text string, found func(needle int)) {
	index, isListed := c.whole[text]
	if isListed {
		found(index)
	}
	if c.prefixes != nil {
		c.prefixes.Find(text, func(i int) { found(c.firstPrefix + i) })
	}
	if c.suffixes != nil {
		c.suffixes.Find(text, func(i int) { found(c.firstSuffix + i) })
	}
	if c.inside != nil {
		c.inside.Find(text, func(i int) { found(c.firstInside + i) })
	}
	if c.numbers != nil {
		n, isNumber := parseNumber(text)
		index, isListed = c.numbers[n]
		if isNumber && isListed {
			found(index)
		}
	}
}
