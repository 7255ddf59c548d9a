package sigma

import (
	"math"
	"slices"

	"github.com/pipec-dev/pipec/runtime/literal"
)

// rankLeaves guesses how many events have each leaf.
func (b *builder) rankLeaves() {
	uses := map[leafKey]int{}
	for i, draft := range b.drafts {
		for _, text := range draft.texts {
			uses[leafKey{column: b.leaves[i].column, op: draft.op, texts: text}] += draft.uses
		}
	}
	for i := range b.drafts {
		draft := &b.drafts[i]
		for _, text := range draft.texts {
			length := len(text)
			if draft.op == Equals || draft.op == Counts {
				const wholeValueBonus = 6 // a match of a whole value is rarer than one of the same bytes within a value
				length += wholeValueBonus
			}
			draft.likelihood += literal.Likelihood(length, uses[leafKey{column: b.leaves[i].column, op: draft.op, texts: text}])
		}
	}
}

// triggers gives the least likely leaves of which one must hold if the term is to give `wanted`. The likelihood is
// infinite if there are no such leaves.
func (b *builder) triggers(t term, wanted bool) (leaves []int32, likelihood float64) {
	switch {
	case t.kind == leafTerm && wanted:
		return []int32{t.index}, b.drafts[t.index].likelihood
	case t.kind == leafTerm || t.kind == checkTerm:
		return nil, math.Inf(1)
	case t.kind == notTerm:
		return b.triggers(b.terms[t.index], !wanted)
	}
	// If every operand must give `wanted`, the rarest operand's triggers are enough. Otherwise all operands' are needed.
	needsAll := (t.kind == allTerm) == wanted
	if needsAll {
		likelihood = math.Inf(1)
	}
	for _, operand := range b.terms[t.index:t.end] {
		own, ownLikelihood := b.triggers(operand, wanted)
		if !needsAll {
			leaves = append(leaves, own...)
			likelihood += ownLikelihood
		} else if ownLikelihood < likelihood {
			leaves, likelihood = own, ownLikelihood
		}
	}
	return leaves, likelihood
}

func (b *builder) setTriggers(condition int32, t term, g *group) {
	leaves, likelihood := b.triggers(t, true)
	if math.IsInf(likelihood, 1) {
		g.untriggered = append(g.untriggered, condition)
		return
	}
	for _, index := range leaves {
		b.drafts[index].triggered = append(b.drafts[index].triggered, condition)
		if !slices.Contains(g.columns, b.leaves[index].column) {
			g.columns = append(g.columns, b.leaves[index].column)
		}
	}
}
