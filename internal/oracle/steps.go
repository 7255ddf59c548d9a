package oracle

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/runtime/step/sample"
	runtime "github.com/pipec-dev/pipec/runtime/value"
)

// step is the text of a step, with what it does.
type step struct {
	// text is the step without its braces and its blocks.
	text   string
	blocks []*block
	// isScope marks a let. It is written in a nested list, followed by its one block: the steps that see its local.
	isScope bool
	// sink is the name of the sink that the step writes to, if any.
	sink string
	// targets are the paths that a set or a select writes.
	targets []path
	// apply gives the events that go on.
	apply func(o *outcome, event value) []value
	// finish gives the events that a step holds back until its input ends. It is nil for most.
	finish func(o *outcome) []value
}

// block is a list of steps under a key, such as then.
type block struct {
	key   string
	steps []*step
}

// place says which steps may stand somewhere.
type place struct {
	inParser bool
	// depth is the number of ifs and forks around the place.
	depth int
}

// inner gives the place inside a block that stands here.
func (p place) inner() place { return place{inParser: p.inParser, depth: p.depth + 1} }

// These limit how deep random steps nest.
const (
	deepestBranch = 3
	deepestFork   = 2
	mostLocals    = 3
)

// The oracle gives up on an input that makes an event larger, or more numerous, than this.
const (
	mostBytes  = 8 << 10
	mostEvents = 30
)

// run takes events through the block, and counts those that fail.
func (b *block) run(o *outcome, events ...value) []value {
	for _, s := range b.steps {
		var next []value
		for _, event := range events {
			if len(event) > mostBytes {
				panic(unmodelled)
			}
			succeeded := completes(failure, func() { next = append(next, s.apply(o, event)...) })
			if !succeeded {
				o.deadLetters++
			}
		}
		if len(next) > max(mostEvents, len(events)) {
			panic(unmodelled)
		}
		events = next
	}
	return events
}

// steps gives about this many steps.
func (g *generator) steps(where place, count int) []*step {
	var steps []*step
	for len(steps) < count {
		if where.depth == 0 && g.chance(8) {
			steps = append(steps, g.mapping(where)...)
		} else {
			steps = append(steps, g.step(where))
		}
	}
	return steps
}

// step gives a random step. Each kind has a share of the rolls. Where a kind is not allowed, its share goes to the next.
func (g *generator) step(where place) *step {
	inner := where.inner()
	roll := g.IntN(100)
	switch {
	case roll < 11 && !g.isRepairing: // a drop is never refused, so repairs would fill the spec with them
		return g.dropAtRandom()
	case roll < 20:
		return g.rename()
	case roll < 24:
		return g.mergeAtRandom()
	case roll < 28:
		return g.selectList()
	case roll < 30:
		return g.assignAtRandom("select", 6)
	case roll < 34:
		return unroll(g.listPath())
	case roll < 37:
		return g.where()
	case roll < 41:
		return g.redact()
	case roll < 42:
		return sampleBy(g.value(1))
	case roll < 56 && where.depth < deepestBranch:
		return g.branchAtRandom(inner)
	case roll < 61 && where.depth < deepestFork && !where.inParser:
		steps := g.steps(inner, g.IntN(4))
		return fork(append(steps, g.output()))
	case roll < 64 && where == place{}:
		return deduplicate(g.value(1), g.field())
	case roll < 72 && len(g.locals) < mostLocals:
		return g.let(where)
	case roll < 76 && where.depth < deepestBranch:
		return g.switchAtRandom(inner)
	case roll < 78:
		return g.replaceAtRandom()
	case roll < 80 && where.depth < deepestBranch:
		return branch(g.condition(1), []*step{fail()}, nil)
	}
	return g.assignAtRandom("set", 4)
}

func filter(text string, keeps func(o *outcome, event value) bool) *step {
	return &step{text: text, apply: func(o *outcome, event value) []value {
		kept := keeps(o, event)
		if !kept {
			return nil
		}
		return []value{event}
	}}
}

// where gives a filter whose condition is likely to hold, so that later steps still get events.
func (g *generator) where() *step {
	x, y := g.condition(1), g.condition(0)
	text := "where: " + quote("not "+x.text+" or "+y.text)
	return filter(text, func(_ *outcome, event value) bool { return !x.holds(event) || y.holds(event) })
}

// sampleBy asks the runtime which keys stay, since the manual leaves the hash open.
func sampleBy(key expression) *step {
	return filter("sample: 2, by: "+quote(key.text), func(_ *outcome, event value) bool {
		return sample.KeepsKey(new(runtime.Context), 2, runtime.JSON(string(key.on(event))))
	})
}

func deduplicate(x, y expression) *step {
	var s *step
	s = filter(fmt.Sprintf("deduplicate: [%s, %s]", quote(x.text), quote(y.text)), func(o *outcome, event value) bool {
		keys := []value{x.on(event), y.on(event)}
		if slices.ContainsFunc(keys, value.isNull) {
			return true
		}
		key := stateKey{s, listOf(keys).identity()}
		isRepeat := o.seen[key]
		o.seen[key] = true
		return !isRepeat
	})
	return s
}

// summarize gives a step that sets the field group, and one that summarizes by it. No aggregate has that name.
func (g *generator) summarize() []*step {
	condition, x, y := g.condition(0), g.value(1), g.value(1)
	group := path{"group"}
	const format = `summarize: {n: "count()", a: %s, "r.b": %s}, by: ["group"]`
	s := &step{text: fmt.Sprintf(format, quote("first("+x.text+")"), quote("last("+y.text+")"))}
	s.apply = func(o *outcome, event value) []value {
		first, last := x.on(event), y.on(event)
		key := event.get(group)
		totals := o.groups[key]
		totals.count++
		if totals.first.isNull() {
			totals.first = first
		}
		if !last.isNull() {
			totals.last = last
		}
		o.groups[key] = totals
		return nil
	}
	s.finish = func(o *outcome) []value {
		var events []value
		for key, totals := range o.groups {
			event := emptyRecord.set(group, key)
			event = event.set(path{"n"}, numberOf(totals.count))
			event = event.set(path{"a"}, totals.first)
			event = event.set(path{"r", "b"}, totals.last)
			events = append(events, event)
		}
		return events
	}
	return []*step{g.assign("set", []path{group}, []expression{condition}), s}
}

func unroll(list path) *step {
	return &step{text: "unroll: " + quote(list.String()), apply: func(_ *outcome, event value) []value {
		elements := event.get(list).elements()
		if len(elements) == 0 {
			return []value{event}
		}
		return mapped(elements, func(element value) value { return event.put(list, element) })
	}}
}

// output gives a step that writes to a sink of its own.
func (g *generator) output() *step {
	g.sinks++
	sink := fmt.Sprintf("%s_%d", g.name, g.sinks)
	return &step{text: "to: " + quote(sink), sink: sink, apply: func(o *outcome, event value) []value {
		o.outputs[sink] = append(o.outputs[sink], Line{Text: string(event), Input: o.input})
		return nil
	}}
}
