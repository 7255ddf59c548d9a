package matcher

import (
	"regexp/syntax"

	"github.com/pipec-dev/pipec/runtime/pattern"
)

type (
	// guard is the name of a pattern.Guard.
	guard string
	// token is a pattern.Token, with the parts that it stands for.
	token struct {
		pattern.Token
		body sequence
	}
)

// NewMarked is New for the tree of a pattern.Marked. Such expressions come from grok, where several runs such as .*? in
// a row are usual, so those runs keep a memory of where they have failed.
func NewMarked(tree *syntax.Regexp, description string) *Matcher {
	parts, ok := lower(tree, true)
	if !ok {
		return nil
	}
	return &Matcher{source: description, parts: parts, groups: countGroups(tree), remembers: true}
}

// RefusesAtOnce reports whether the function rejects most texts at their first byte. It is then quicker to call it than
// to search the text for one of its literals first.
func (m *Matcher) RefusesAtOnce() bool {
	const mostBytes = 8
	first := m.parts.first(anything())
	bytes := 0
	for _, has := range first.ascii {
		if has {
			bytes++
		}
	}
	return m.parts.isAnchored() && !first.hasHigh && bytes <= mostBytes
}

func countGroups(tree *syntax.Regexp) (groups int) {
	if tree.Op == syntax.OpCapture && tree.Name == "" {
		groups++
	}
	for _, sub := range tree.Sub {
		groups += countGroups(sub)
	}
	return groups
}

// marked lowers a named group of a marked expression.
func (l *lowering) marked(tree *syntax.Regexp, at place) sequence {
	known, isToken := pattern.TokenNamed(tree.Name)
	switch {
	case !isToken:
		return sequence{guard(tree.Name)}
	case known.HasCase && tree.Flags&syntax.FoldCase != 0:
		return l.lower(tree.Sub[0], at)
	}
	// The body is never written, so it does not count towards the size.
	apart := lowering{isMarked: true, isCompact: true}
	return sequence{token{known, apart.lower(tree.Sub[0], at)}}
}

func (g guard) first(follow byteSet) byteSet {
	follow.needsBoundary = follow.needsBoundary || g == "AtWordEdge"
	return follow
}

func (t token) first(follow byteSet) byteSet { return t.body.first(follow) }

// isPossessive reports whether only the token's preferred end can lead to a match, so that no other need be tried.
func (t token) isPossessive(follow byteSet) bool {
	return t.Other == "" || t.Inside != "" && !class(t.Inside).bytes().overlaps(follow)
}

// token calls the token's function, and on a retry the one that gives its other ends.
func (w *writer) token(t token, follow byteSet, fail label) label {
	n := w.number()
	from, end := n.variable("from"), n.variable("end")
	retry, resume := n.label("other"), n.label("after")
	canRetry := !t.isPossessive(follow) && w.isLive(retry)
	if canRetry || w.isLive(giveUp) {
		w.keep(from, position())
	}
	w.add(assign(position(), runtime(t.Name, text(), position())))
	w.jumpIf(position().Op("<").Lit(0), fail)
	w.charge(from)
	if t.isPossessive(follow) {
		return fail
	}
	if canRetry {
		w.label(resume)
		w.keep(end, position())
	}
	w.aside(retry, func() {
		w.spend()
		w.add(assign(position(), runtime(t.Other, text(), from.id(), end.id())))
		w.jumpIf(position().Op("<").Lit(0), fail)
		w.jump(resume)
	})
	return retry
}
