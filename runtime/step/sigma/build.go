package sigma

import (
	"cmp"
	"slices"
	"strconv"
)

// builder turns entries into Rules.
type builder struct {
	*Rules
	// groupOf has the group of each condition: a guard's index, or ofGuards.
	groupOf []int
	drafts  []leafDraft

	columnByKey map[columnKey]int32
	leafByKey   map[leafKey]int32
}

// ofGuards is the number of the group that holds the guards.
const ofGuards = -1

type columnKey struct{ group, field int }

type leafKey struct {
	column int32
	op     Op
	texts  string
}

// leafDraft is what is needed of a leaf until the columns are built.
type leafDraft struct {
	op    Op
	texts []string
	// uses counts the places that have the leaf.
	uses int
	// likelihood ranks the leaf by how many events are likely to have it.
	likelihood float64
	// triggered has the conditions that the leaf is a trigger of.
	triggered []int32
}

func newBuilder() *builder {
	return &builder{Rules: &Rules{}, columnByKey: map[columnKey]int32{}, leafByKey: map[leafKey]int32{}}
}

func (b *builder) add(entry Entry) {
	switch {
	case entry.Field != nil:
		b.fields = append(b.fields, *entry.Field)
	case entry.Guard != nil:
		b.addCondition(ofGuards, condition{term: b.term(entry.Guard, ofGuards, nil), owner: len(b.groups)})
		b.groups = append(b.groups, group{})
	default:
		r := rule{guard: entry.Rule.Guard}
		for i := range entry.Rule.Selections {
			r.selections = append(r.selections, b.term(&entry.Rule.Selections[i], r.guard, nil))
		}
		b.addCondition(r.guard, condition{term: b.term(&entry.Rule.Condition, r.guard, r.selections), owner: len(b.rules)})
		b.rules = append(b.rules, r)
	}
}

func (b *builder) addCondition(group int, c condition) {
	b.conditions = append(b.conditions, c)
	b.groupOf = append(b.groupOf, group)
}

func (b *builder) group(number int) *group {
	if number == ofGuards {
		return &b.guards
	}
	return &b.groups[number]
}

var joiningKinds = map[Op]termKind{And: allTerm, Or: anyTerm, Not: notTerm}

func (b *builder) term(n *Node, group int, selections []term) term {
	kind, joins := joiningKinds[n.Op]
	switch {
	case n.Op == Selection:
		return selections[n.Index]
	case n.Op.IsLeaf():
		return term{kind: leafTerm, index: b.leaf(n, group), column: b.column(group, n.Index)}
	case !joins:
		b.checks = append(b.checks, newCheck(n))
		return term{kind: checkTerm, index: int32(len(b.checks) - 1)}
	}
	operands := make([]term, len(n.Of))
	for i := range n.Of {
		operands[i] = b.term(&n.Of[i], group, selections)
	}
	// What is cheap goes first, since it may decide the result alone.
	slices.SortStableFunc(operands, func(x, y term) int { return cmp.Compare(b.expense(x), b.expense(y)) })
	b.terms = append(b.terms, operands...)
	return term{kind: kind, index: int32(len(b.terms) - len(operands)), end: int32(len(b.terms))}
}

// expense ranks a term by the most costly thing in it: a leaf, a check, or a regular expression.
func (b *builder) expense(t term) int {
	switch {
	case t.kind == checkTerm && b.checks[t.index].op == Regex:
		return 2
	case t.kind == checkTerm:
		return 1
	case t.kind == leafTerm || t.index == t.end:
		return 0
	}
	return b.expense(b.terms[t.end-1])
}

// leaf gives the index of a node's leaf, which equal nodes of a group share.
func (b *builder) leaf(n *Node, group int) int32 {
	// Each text has its length before it, so that different lists give different keys.
	var texts []byte
	for _, text := range n.Texts {
		texts = append(strconv.AppendInt(texts, int64(len(text)), 10), ':')
		texts = append(texts, text...)
	}
	key := leafKey{column: b.column(group, n.Index), op: n.Op, texts: string(texts)}
	index, isKnown := b.leafByKey[key]
	if !isKnown {
		index = int32(len(b.leaves))
		b.leafByKey[key] = index
		b.leaves = append(b.leaves, leaf{column: key.column})
		b.drafts = append(b.drafts, leafDraft{op: n.Op, texts: n.Texts})
	}
	b.drafts[index].uses++
	return index
}

func (b *builder) column(group, field int) int32 {
	key := columnKey{group: group, field: field}
	index, isKnown := b.columnByKey[key]
	if !isKnown {
		index = int32(len(b.columns))
		b.columnByKey[key] = index
		b.columns = append(b.columns, column{field: field})
	}
	return index
}

func (b *builder) finish() *Rules {
	b.rankLeaves()
	for i, c := range b.conditions {
		b.setTriggers(int32(i), c.term, b.group(b.groupOf[i]))
	}
	b.buildColumns()
	for i := range b.terms {
		b.notePartial(&b.terms[i])
	}
	for i := range b.conditions {
		b.notePartial(&b.conditions[i].term)
	}
	for _, r := range b.rules {
		for i := range r.selections {
			b.notePartial(&r.selections[i])
		}
	}
	return b.Rules
}

func (b *builder) notePartial(t *term) {
	if t.kind == leafTerm && b.leaves[t.index].unsought != nil {
		t.kind = partialTerm
	}
}
