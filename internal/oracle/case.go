package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Case is a source, perhaps a parser, and a pipeline with its sinks. It shares none of them with another case.
type Case struct {
	*generator
	// parser is nil if the source leaves its events untagged.
	parser, pipeline *block
}

// Line is a line of output.
type Line struct {
	Text string
	// Input is the input line that it was made from. It is empty for a summary, which may come in any order.
	Input string
}

// Expectation is input for a case, with what the program must make of it.
type Expectation struct {
	Inputs []string
	// Outputs has the lines of each sink. A sink writes to the file of its name.
	Outputs     map[string][]Line
	DeadLetters int
}

// outcome is the state of one run of the interpretation.
type outcome struct {
	// input is the line that is being interpreted.
	input       string
	outputs     map[string][]Line
	deadLetters int
	seen        map[stateKey]bool
	groups      map[value]totals
}

// stateKey is a key that a deduplicate step has seen.
type stateKey struct {
	step     *step
	identity string
}

// totals are the aggregates of one group.
type totals struct {
	count       float64
	first, last value
}

func newOutcome() *outcome {
	return &outcome{outputs: map[string][]Line{}, seen: map[stateKey]bool{}, groups: map[value]totals{}}
}

// newCase makes a case. A wide one names over a hundred paths.
func newCase(random *rand.Rand, name string, isWide bool) *Case {
	g := &generator{Rand: random, name: name}
	g.isLines = !isWide && g.chance(40)
	g.dialect = pick(g, dialects...)
	steps := g.opening(isWide)
	c := &Case{generator: g}
	if g.chance(45) {
		c.parser = &block{"steps", append(steps, g.steps(place{inParser: true}, g.IntN(10))...)}
		steps = g.steps(place{}, g.IntN(5))
	} else {
		steps = append(steps, g.steps(place{}, 1+g.IntN(14))...)
	}
	if g.chance(8) {
		steps = append(steps, g.summarize()...)
	}
	c.pipeline = &block{name, append(steps, g.output())}
	return c
}

// opening gives the first steps, which give later ones fields to work on.
func (g *generator) opening(isWide bool) []*step {
	switch {
	case isWide:
		return g.widen()
	case g.isLines && g.chance(40):
		return []*step{merge(g.guardedParse())}
	case g.isLines || g.chance(35):
		return g.mapping(place{inParser: true})
	}
	return nil
}

// widen adds many extra paths, and gives steps that read half of them and write the others.
func (g *generator) widen() []*step {
	const (
		stepCount     = 3
		fieldsPerStep = 20
		pathsPerStep  = 2 * fieldsPerStep
	)
	for i := range stepCount * pathsPerStep {
		parent := pick(g, nil, nil, path{"r"}, path{"w"}, path{"w", "v"})
		g.extraPaths = append(g.extraPaths, parent.child(fmt.Sprint("k", i)))
	}
	var steps []*step
	for paths := range slices.Chunk(g.extraPaths, pathsPerStep) {
		targets := paths[:fieldsPerStep]
		values := mapped(paths[fieldsPerStep:], field)
		steps = append(steps, g.assign("set", targets, values))
	}
	return steps
}

// Name gives the name of the case's source, which is also the name of the file that it reads.
func (c *Case) Name() string { return c.name }

// Expect makes up to this many inputs, and interprets the case for them.
func (c *Case) Expect(count int) Expectation {
	var inputs []string
	o := newOutcome()
	for range count {
		line, event := c.input()
		// The oracle may give up halfway through an input. A trial on a scratch outcome finds that out first.
		isModelled := completes(unmodelled, func() { c.interpret(newOutcome(), event) })
		if isModelled {
			inputs = append(inputs, line)
			o.input = line
			c.interpret(o, event)
		}
	}
	c.finish(o)
	outputs := map[string][]Line{}
	for _, sink := range c.pipeline.sinks() {
		outputs[sink] = o.outputs[sink]
	}
	return Expectation{Inputs: inputs, Outputs: outputs, DeadLetters: o.deadLetters}
}

// finish ends the input. The events that a step has held back go through the steps after it.
func (c *Case) finish(o *outcome) {
	o.input = ""
	for i, s := range c.pipeline.steps {
		if s.finish != nil {
			held := s.finish(o)
			rest := block{steps: c.pipeline.steps[i+1:]}
			rest.run(o, held...)
		}
	}
}

func (c *Case) interpret(o *outcome, event value) {
	if c.parser == nil {
		c.pipeline.run(o, event)
		return
	}
	// source_type is set before the parser runs, and set again afterwards, whatever the parser did to it.
	tag := textOf(c.name)
	events := c.parser.run(o, event.put(tagPath, tag))
	for _, parsed := range events {
		c.pipeline.run(o, parsed.put(tagPath, tag))
	}
}

func (b *block) sinks() []string {
	var sinks []string
	for _, s := range b.steps {
		if s.sink != "" {
			sinks = append(sinks, s.sink)
		}
		for _, inner := range s.blocks {
			sinks = append(sinks, inner.sinks()...)
		}
	}
	return sinks
}
