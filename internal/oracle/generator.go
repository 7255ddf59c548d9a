package oracle

import (
	"math/rand/v2"
	"slices"
)

// generator makes the parts of one case. It remembers the paths and calls that it has made, so that later steps
// can use them again.
type generator struct {
	*rand.Rand
	// name is the name of the case's source, parser and pipeline. The names of its sinks start with it.
	name string
	// isLines says that the source reads lines of text, not JSON.
	isLines bool
	dialect dialect
	// extraPaths are used besides those of pool.
	extraPaths []path
	// written has the paths that the steps so far have changed.
	written []path
	// isRepairing says that a step is being made to replace one that the checker refused. The usual reason is a
	// field that cannot exist, so the new step prefers fields that were written.
	isRepairing bool
	// calls are the expressions that fallible has made.
	calls []expression
	// sinks counts the sinks so far.
	sinks int
	// locals are the variables in scope. localCount counts all so far, to give each its own name.
	locals     []expression
	localCount int
}

// awkwardKey needs escaping in JSON, in Go and in a path.
const awkwardKey = `é"\k`

// topKey occurs only at the top level of an input. It is often spelled as escapedTopKey, which catches a program
// that looks for the key in the raw text.
const (
	topKey              = "top"
	escapedTopKey value = `"t\u006fp"`
)

var (
	messagePath = path{"message"}
	tagPath     = path{"source_type"}

	// pool is small and overlaps itself, so that steps often meet at a field, its parent or its child.
	pool = []path{
		{"a"}, {"a"}, {"b"}, {"b"}, {"c"}, {"r"}, {"s"}, {"l"}, {"n"}, {awkwardKey}, {topKey},
		{"r", "a"}, {"r", "b"}, {"r", "r"}, {"r", "r", "a"}, {"r", "r", "b"}, {"r", "l"}, {"r", awkwardKey},
		{"s", "a"}, {"s", "c"}, {"a", "b"}, {"n", "a"}, {"n", "r", "a"},
	}
)

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// several gives from least to most items.
func several[T any](g *generator, least, most int, makeOne func() T) []T {
	items := make([]T, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = makeOne()
	}
	return items
}

// latest gives the last few of a list.
func latest[T any](items []T) []T {
	const few = 5
	return items[max(0, len(items)-few):]
}

// path gives a path of keys, often at or next to one that was just written.
func (g *generator) path() path {
	hasWritten := len(g.written) > 0
	if hasWritten && g.isRepairing && g.chance(60) {
		return pick(g, latest(g.written)...)
	}
	if hasWritten && g.chance(45) {
		recent := pick(g, latest(g.written)...)
		parent := recent.parentOrSelf()
		sibling := parent.child(pick(g, "a", "b"))
		return pick(g, recent, recent, recent, parent, sibling)
	}
	if len(g.extraPaths) > 0 && g.chance(50) {
		return pick(g, g.extraPaths...)
	}
	if g.chance(5) {
		return pick(g, messagePath, messagePath, tagPath)
	}
	return pick(g, pool...)
}

// listPath gives a path that is likely to hold a list.
func (g *generator) listPath() path { return pick(g, path{"l"}, path{"l"}, path{"r", "l"}, g.path()) }

// relative gives a path itself, its parent or one of its children.
func (g *generator) relative(p path) path {
	parent := p.parentOrSelf()
	child := p.child(pick(g, "a", "b", "l"))
	return pick(g, p, parent, parent, child)
}

// overlapping gives up to this many paths, which often hold each other.
func (g *generator) overlapping(most int) []path {
	paths := several(g, 1, most, g.path)
	for i := 1; i < len(paths); i++ {
		if g.chance(40) {
			paths[i] = g.relative(pick(g, paths[:i]...))
		}
	}
	return paths
}

// apart gives up to this many paths, of which none holds another.
func (g *generator) apart(most int) []path {
	var paths []path
	for _, p := range several(g, 1, most, g.path) {
		if !slices.ContainsFunc(paths, p.overlaps) {
			paths = append(paths, p)
		}
	}
	return paths
}
