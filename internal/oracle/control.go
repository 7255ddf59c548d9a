package oracle

import (
	"fmt"
	"slices"
)

func branch(condition expression, thenSteps, elseSteps []*step) *step {
	then, otherwise := &block{"then", thenSteps}, &block{"else", elseSteps}
	return &step{text: "if: " + quote(condition.text), blocks: []*block{then, otherwise}, apply: func(o *outcome, event value) []value {
		if condition.holds(event) {
			return then.run(o, event)
		}
		return otherwise.run(o, event)
	}}
}

func (g *generator) branchAtRandom(inner place) *step {
	condition := g.condition(1)
	then := g.steps(inner, 1+g.IntN(2))
	if !inner.inParser && g.chance(10) {
		then = append(then, g.output())
	}
	return branch(condition, then, g.steps(inner, g.IntN(3)))
}

func fork(steps []*step) *step {
	copied := &block{"fork", steps}
	return &step{blocks: []*block{copied}, apply: func(o *outcome, event value) []value {
		copied.run(o, event)
		return []value{event}
	}}
}

// let gives a let step together with the steps that may read its local. Those steps finish one event before
// the next starts, so the one variable held is enough for the local's value.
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

// caseKeys maps the identity of a value to the key of the switch case that it selects.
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

func fail() *step {
	return edit(`fail: "on purpose"`, func(value) value { panic(failure) })
}
