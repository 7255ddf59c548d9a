package sigma

import (
	"math"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Matcher holds what one goroutine needs to match events.
type Matcher struct {
	rules *Rules
	reader
	// Each of these has the stamp of the last event in which a column was searched, a needle found, a leaf marked, or
	// a condition triggered. So they are cleared only when the stamps have run out.
	searched, found, marked, triggered []uint8
	stamp                              uint8

	// recent has, for each column, the last values that were searched.
	recent []recentSearches

	candidates      []int32
	guards, matches []int
}

// NewMatcher returns a Matcher for events whose spans are the table's. It finds any other fields by itself, which is slower.
func (r *Rules) NewMatcher(table *scan.Table) *Matcher {
	return &Matcher{
		rules:     r,
		reader:    newReader(r.fields, table),
		searched:  make([]uint8, len(r.columns)),
		recent:    make([]recentSearches, len(r.columns)),
		found:     make([]uint8, len(r.needles)),
		marked:    make([]uint8, len(r.leaves)),
		triggered: make([]uint8, len(r.conditions)),
	}
}

// Match gives the indexes of the rules that hold for an event, in order. They are good until the next call.
// given has the values of the fields that are not read from the event.
func (m *Matcher) Match(e *event.Event, given ...value.Value) []int {
	m.begin(e, given)
	m.nextStamp()
	m.guards = m.appendHolding(m.guards[:0], &m.rules.guards)
	m.matches = m.matches[:0]
	for _, guard := range m.guards {
		m.matches = m.appendHolding(m.matches, &m.rules.groups[guard])
	}
	slices.Sort(m.matches)
	return m.matches
}

func (m *Matcher) nextStamp() {
	if m.stamp == math.MaxUint8 {
		m.stamp = 0
		clear(m.searched)
		clear(m.found)
		clear(m.marked)
		clear(m.triggered)
	}
	m.stamp++
}

// Sees reports whether the event of the last Match is of a rule's log source.
func (m *Matcher) Sees(rule int) bool { return slices.Contains(m.guards, m.rules.rules[rule].guard) }

// Selected reports whether one of a rule's selections holds for the event of the last Match, whether or not the rule
// does. That event must still be alive.
func (m *Matcher) Selected(rule, selection int) bool {
	return m.holds(m.rules.rules[rule].selections[selection])
}

// appendHolding appends the owner of each of a group's conditions that holds.
func (m *Matcher) appendHolding(owners []int, g *group) []int {
	m.candidates = append(m.candidates[:0], g.untriggered...)
	for _, column := range g.columns {
		m.search(column)
	}
	for _, candidate := range m.candidates {
		c := &m.rules.conditions[candidate]
		if m.holds(c.term) {
			owners = append(owners, c.owner)
		}
	}
	return owners
}

// search marks the leaves of a column that hold, and makes candidates of the conditions that those trigger.
func (m *Matcher) search(index int32) {
	m.searched[index] = m.stamp
	c := &m.rules.columns[index]
	scalars := m.field(c.field).scalars
	if len(scalars) != 1 || len(scalars[0]) > longestRemembered {
		for _, text := range m.folded(c.field) {
			c.find(text, m.note)
		}
		return
	}
	result, isKnown := m.recent[index].resultFor(scalars[0])
	if !isKnown {
		c.find(m.folded(c.field)[0], result.add)
	}
	for _, needle := range result.needles {
		m.note(int(needle))
	}
}

// note applies the effects of a needle that has been found, once for each event.
func (m *Matcher) note(needle int) {
	stamp := m.stamp
	if m.found[needle] == stamp {
		return
	}
	m.found[needle] = stamp
	n := &m.rules.needles[needle]
	for _, leaf := range m.rules.effects[n.start:n.middle] {
		m.marked[leaf] = stamp
	}
	for _, condition := range m.rules.effects[n.middle:n.end] {
		if m.triggered[condition] != stamp {
			m.triggered[condition] = stamp
			m.candidates = append(m.candidates, condition)
		}
	}
}

func (m *Matcher) holds(t term) bool {
	switch t.kind {
	case leafTerm:
		return m.isMarked(t)
	case partialTerm:
		return m.isMarked(t) || m.hasUnsought(&m.rules.leaves[t.index])
	case checkTerm:
		return m.rules.checks[t.index].holds(&m.reader)
	case notTerm:
		return !m.holds(m.rules.terms[t.index])
	default:
		// One operand that holds settles `or`, and one that does not settles `and`.
		settling := t.kind == anyTerm
		for _, operand := range m.rules.terms[t.index:t.end] {
			if m.holds(operand) == settling {
				return settling
			}
		}
		return !settling
	}
}

// isMarked searches the leaf's column first, if nothing has needed that yet.
func (m *Matcher) isMarked(leaf term) bool {
	if m.searched[leaf.column] != m.stamp {
		m.search(leaf.column)
	}
	return m.marked[leaf.index] == m.stamp
}

func (m *Matcher) hasUnsought(l *leaf) bool {
	for _, text := range m.folded(m.rules.columns[l.column].field) {
		for _, literal := range l.unsought {
			if strings.Contains(text, literal) {
				return true
			}
		}
	}
	return false
}
