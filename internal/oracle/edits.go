package oracle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// quote gives a CUE string. JSON's escapes are valid there.
func quote(text string) string { return string(textOf(text)) }

func pathList(paths []path) string {
	return "[" + strings.Join(mapped(paths, func(p path) string { return quote(p.String()) }), ", ") + "]"
}

// edit gives a step that changes each event, and neither adds nor drops any.
func edit(text string, change func(event value) value) *step {
	return &step{text: text, apply: func(_ *outcome, event value) []value { return []value{change(event)} }}
}

// assign gives a set, or the map form of select. Every expression sees the event before the step.
func (g *generator) assign(operator string, targets []path, values []expression) *step {
	entries := make([]string, len(targets))
	for i, target := range targets {
		entries[i] = quote(target.String()) + ": " + quote(values[i].text)
	}
	g.written = append(g.written, targets...)
	s := edit(fmt.Sprintf("%s: {%s}", operator, strings.Join(entries, ", ")), func(before value) value {
		after := before
		if operator == "select" {
			after = emptyRecord
		}
		for i, target := range targets {
			after = after.set(target, values[i].on(before))
		}
		return after
	})
	s.targets = targets
	return s
}

func (g *generator) assignAtRandom(operator string, most int) *step {
	targets := g.apart(most)
	return g.assign(operator, targets, mapped(targets, func(path) expression { return g.value(g.IntN(3)) }))
}

// selectList gives the list form of select, which keeps the union of its paths. Fields come in the order of the list.
func (g *generator) selectList() *step {
	paths := g.overlapping(10)
	if g.chance(40) {
		paths = append(paths, path{"r"})
	}
	g.written = append(g.written, paths...)
	for range g.IntN(4) {
		inside := pick(g, path{every}, path{every, "a"}, path{every, "b"}, path{every, every}, path{every, every, "a"})
		at := g.IntN(len(paths) + 1)
		list := pick(g, g.listPath(), path{"r", "l"})
		paths = slices.Insert(paths, at, list.child(inside...))
	}
	return selectPaths(paths)
}

func selectPaths(paths []path) *step {
	return edit("select: "+pathList(paths), func(before value) value {
		after := emptyRecord
		for _, p := range paths {
			keys, _ := p.splitKeys()
			isInsideKept := func(outer path) bool {
				return len(outer) < len(keys) && outer.overlaps(keys) && after.get(outer) == before.get(outer)
			}
			if slices.ContainsFunc(paths, isInsideKept) {
				continue
			}
			rests := slices.DeleteFunc(keys.below(paths), func(rest path) bool { return len(rest) > 0 && !isIndex(rest[0]) })
			after = after.put(keys, before.get(keys).only(rests))
		}
		return after
	})
}

func drop(paths ...path) *step {
	return edit("drop: "+pathList(paths), func(event value) value { return event.without(paths) })
}

func (g *generator) dropAtRandom() *step {
	list := g.listPath()
	index := func() string { return pick(g, "[0]", "[0]", "[1]", "[-1]", "[-2]", every, every) }
	paths := several(g, 1, 4, func() path {
		if g.chance(50) {
			outer := pick(g, list, list, g.listPath())
			element := path{index()}
			member := path{index(), pick(g, "a", "b")}
			nested := path{index(), index()}
			return outer.child(pick(g, element, member, nested)...)
		}
		p := g.path()
		g.written = append(g.written, p)
		return p
	})
	return drop(paths...)
}

// rename gives a step that first removes all source fields, and then writes the targets. A source that lies inside
// another source is also removed from that one's value.
func (g *generator) rename() *step {
	targets := g.apart(3)
	sources := g.overlapping(3)
	if g.chance(25) {
		// This makes swaps, chains, and moves into a child or onto a parent.
		sources = mapped(targets, func(path) path { return g.relative(pick(g, targets...)) })
	}
	count := min(len(targets), len(sources))
	entries := make([]string, count)
	for i := range count {
		entries[i] = quote(targets[i].String()) + ": " + quote(sources[i].String())
		g.written = append(g.written, sources[i], targets[i])
	}
	return edit("rename: {"+strings.Join(entries, ", ")+"}", func(before value) value {
		after := before.without(sources[:count])
		for i := range count {
			inside := slices.DeleteFunc(sources[i].below(sources[:count]), func(rest path) bool { return len(rest) == 0 })
			after = after.put(targets[i], before.get(sources[i]).without(inside))
		}
		return after
	})
}

func merge(record expression) *step {
	return edit("merge: "+quote(record.text), func(event value) value {
		incoming := record.on(event)
		if !incoming.isNull() && !incoming.isRecord() {
			panic(failure)
		}
		return event.withMembers(incoming)
	})
}

func (g *generator) mergeAtRandom() *step {
	computed := g.recordLiteral(g.value(1), g.value(0))
	plain := g.recordLiteral(g.value(0), g.value(0))
	parsed := g.guardedParse()
	return merge(pick(g, field(path{"r"}), computed, plain, parsed))
}

// guardedParse gives a call of a parse function. Half of the time it has "?? null" behind it, and so cannot fail.
func (g *generator) guardedParse() expression {
	parse := g.parse()
	return pick(g, parse, orElse(parse, constant("null", null)))
}

func (g *generator) redact() *step {
	pattern := regexp.MustCompile(pick(g, `x+`, `\d\d`, `É|"`))
	with := pick(g, "[REDACTED]", `"\`, "")
	text := fmt.Sprintf("redact: [%s], with: %s", quote(pattern.String()), quote(with))
	var inside []path
	if g.chance(65) {
		inside = append(g.overlapping(2), g.listPath().child(every, "a"))
		text += ", fields: " + pathList(inside)
	}
	return edit(text, func(event value) value { return event.redacted(inside, inside == nil, pattern, with) })
}

// mapping gives the steps of a typical parser: store what a parse function gives, read its members, and
// then drop, keep or merge it.
func (g *generator) mapping(where place) []*step {
	holder := pick(g, path{"p"}, path{"p"}, path{"r"}, path{"n", "r"})
	operator := pick(g, "set", "set", "set", "select")
	parsed := g.guardedParse()
	steps := []*step{g.assign(operator, []path{holder}, []expression{parsed})}
	read := func(path) expression {
		member := field(holder.child(pick(g, g.dialect.members...)))
		converted := call(pick(g, functions...), member)
		return pick(g, member, g.guarded(converted))
	}
	for range 1 + g.IntN(3) {
		targets := g.apart(4)
		if g.chance(85) {
			targets = append(slices.DeleteFunc(targets, holder.overlaps), path{"m", pick(g, memberKeys...)})
		}
		reading := g.assign("set", targets, mapped(targets, read))
		if g.chance(30) {
			member := holder.child(pick(g, g.dialect.members...))
			reading = branch(has(member), []*step{reading}, nil)
		}
		steps = append(steps, reading)
		if g.chance(25) {
			steps = append(steps, g.step(where))
		}
	}
	switch g.IntN(6) {
	case 0:
		return steps
	case 1:
		steps = append(steps, merge(field(holder)))
	}
	return append(steps, drop(holder))
}

func (g *generator) replaceAtRandom() *step {
	nested := g.recordLiteral(g.recordLiteral(g.value(0), g.value(0)), g.value(1))
	record := pick(g, field(path{"r"}), g.recordLiteral(g.value(1), g.value(0)), nested, g.guardedParse())
	return edit("replace: "+quote(record.text), func(event value) value {
		replacement := record.on(event)
		if !replacement.isRecord() {
			panic(failure)
		}
		return emptyRecord.withMembers(replacement)
	})
}
