package oracle

import (
	"fmt"
	"slices"
)

// let gives a let step together with the steps that may read its local. They get one event at a time, so that a
// variable can hold the local.
func (g *generator) let(where place) *step {
	bound := pick(g, g.value(2), g.field(), g.guardedParse())
	g.localCount++
	name := fmt.Sprint("v", g.localCount)
	held := null
	local := expression{"$" + name, func(value) value { return held }}

	outerLocals := g.locals
	outerCalls := g.calls
	g.locals = append(slices.Clip(g.locals), local)
	readers := &block{steps: g.steps(where, 1+g.IntN(3))}
	readers.steps = append(readers.steps, g.assign("set", []path{g.path()}, []expression{g.readLocal()}))
	g.locals = outerLocals
	g.calls = outerCalls

	text := fmt.Sprintf("let: %s: %s", name, quote(bound.text))
	return &step{text: text, blocks: []*block{readers}, isScope: true, apply: func(o *outcome, event value) []value {
		held = bound.on(event)
		if held == absent {
			held = null
		}
		return readers.run(o, event)
	}}
}

// readLocal gives a local that is in scope, or a part of it.
func (g *generator) readLocal() expression {
	local := pick(g, g.locals...)
	return pick(g, local, local, memberOf(local, "a"), memberOf(local, pick(g, g.dialect.members...)))
}

// caseKeys has the key of each value, by its identity, that a random switch can have a case for.
var caseKeys = map[string]string{`"x"`: "x", `"12"`: "12", "12": "12", `"1"`: "1", "1": "1", `"true"`: "true", "true": "true"}

func (g *generator) switchAtRandom(inner place) *step {
	subject := pick(g, g.field(), g.field(), g.condition(1))
	cases := map[string]*block{}
	var blocks []*block
	for range 1 + g.IntN(3) {
		key := pick(g, "x", "12", "1", "true", "true")
		if cases[key] == nil {
			cases[key] = &block{"cases: " + quote(key), g.steps(inner, 1+g.IntN(2))}
			blocks = append(blocks, cases[key])
		}
	}
	otherwise := &block{"else", g.steps(inner, g.IntN(2))}
	return &step{text: "switch: " + quote(subject.text), blocks: append(blocks, otherwise), apply: func(o *outcome, event value) []value {
		chosen := cases[caseKeys[subject.on(event).identity()]]
		if chosen == nil {
			chosen = otherwise
		}
		return chosen.run(o, event)
	}}
}

func (g *generator) replaceAtRandom() *step {
	nested := g.recordLiteral(g.recordLiteral(g.value(0), g.value(0)), g.value(1))
	record := pick(g, field(path{"r"}), g.recordLiteral(g.value(1), g.value(0)), nested, g.guardedParse())
	return edit("replace: "+quote(record.text), func(event value) value {
		replacement := record.on(event)
		if !replacement.isRecord() {
			panic(failure)
		}
		event = emptyRecord
		for _, m := range replacement.members() {
			event = event.with(m.key, m.value)
		}
		return event
	})
}

func fail() *step {
	return edit(`fail: "on purpose"`, func(value) value { panic(failure) })
}
