package oracle

import (
	"math/rand/v2"
	"slices"
)

// generator makes the parts of one case. It remembers what it has made, to come back to it.
type generator struct {
	*rand.Rand
	// name is that of the case's source, parser and pipeline, and starts those of its sinks.
	name    string
	isLines bool
	dialect dialect
	// extraPaths widen the pool of paths.
	extraPaths []path
	written    []path
	// isRepairing says that the checker refused a step, most likely for a field that cannot be there.
	isRepairing bool
	calls       []expression
	sinks       int
	// locals are those in scope, and localCount counts all so far.
	locals     []expression
	localCount int
}

// awkwardKey needs escaping in JSON, in Go and in a path.
const awkwardKey = `é"\k`

// topKey is in an input only at the top, and often escaped, so that a search of the text does not find it.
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

func several[T any](g *generator, least, most int, makeOne func() T) []T {
	items := make([]T, least+g.IntN(most-least+1))
	for i := range items {
		items[i] = makeOne()
	}
	return items
}

// latest gives the last few of a list.
func latest[T any](items []T) []T { return items[max(0, len(items)-5):] }

// path gives a path of keys, often at or next to one that was just written.
func (g *generator) path() path {
	switch {
	case len(g.written) > 0 && g.isRepairing && g.chance(60):
		return pick(g, latest(g.written)...)
	case len(g.written) > 0 && g.chance(45):
		recent := pick(g, latest(g.written)...)
		parent := recent[:max(1, len(recent)-1)]
		return pick(g, recent, recent, recent, parent, parent.child(pick(g, "a", "b")))
	case len(g.extraPaths) > 0 && g.chance(50):
		return pick(g, g.extraPaths...)
	case g.chance(5):
		return pick(g, messagePath, messagePath, tagPath)
	}
	return pick(g, pool...)
}

// listPath gives a path that is likely to hold a list.
func (g *generator) listPath() path { return pick(g, path{"l"}, path{"l"}, path{"r", "l"}, g.path()) }

// relative gives a path itself, its parent or one of its children.
func (g *generator) relative(p path) path {
	return pick(g, p, p[:max(1, len(p)-1)], p[:max(1, len(p)-1)], p.child(pick(g, "a", "b", "l")))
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
