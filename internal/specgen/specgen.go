// Package specgen makes random specs for property tests. Most are valid.
package specgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Generator makes the parts of one spec.
type Generator struct {
	*rand.Rand
	topics int
}

// New gives the generator for a seed.
func New(seed uint64) *Generator { return &Generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (g *Generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill picks a template, and replaces its placeholders: $e by an expression, $c by a condition, $p by a path and
// $n by an awkward name. Any other $, as in $raw, stays. depth limits how deep expressions nest.
func (g *Generator) fill(depth int, templates ...string) string {
	parts := strings.Split(g.pick(templates...), "$")
	var text strings.Builder
	text.WriteString(parts[0])
	for _, part := range parts[1:] {
		text.WriteString(g.replacement(part[:1], depth))
		text.WriteString(part[1:])
	}
	return text.String()
}

// replacement gives the text for the placeholder with this letter.
func (g *Generator) replacement(letter string, depth int) string {
	switch letter {
	case "e":
		return g.expression(depth - 1)
	case "c":
		return g.condition(depth - 1)
	case "p":
		return g.pick(paths...)
	case "n":
		return g.pick(awkwardNames...)
	}
	return "$" + letter
}

func (g *Generator) expression(depth int) string {
	if depth <= 0 {
		return g.fill(0, leafExpressions...)
	}
	return g.fill(depth, expressions...)
}

func (g *Generator) condition(depth int) string {
	if depth <= 0 {
		return g.fill(0, leafConditions...)
	}
	return g.fill(depth, conditions...)
}

// Edit gives a step without state.
func (g *Generator) Edit() string { return g.fill(3, edits...) }

// steps gives a list of steps, which ends in an output if hasOutput is set. It publishes only to the topics
// numbered firstTopic or higher, so that pipelines form no cycle.
func (g *Generator) steps(depth, firstTopic int, hasOutput bool) string {
	var steps []string
	for range g.IntN(3) {
		steps = append(steps, g.step(depth, firstTopic))
	}
	if hasOutput {
		steps = append(steps, g.output(depth, firstTopic))
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

func (g *Generator) step(depth, firstTopic int) string {
	roll := g.IntN(9)
	switch {
	case depth == 0 || roll < 4:
		return g.Edit()
	case roll == 4:
		return g.fill(2, statefulSteps...)
	case roll == 5:
		condition := g.condition(1)
		thenHasOutput := g.IntN(2) == 0
		then := g.steps(depth-1, firstTopic, thenHasOutput)
		otherwise := g.steps(depth-1, firstTopic, false)
		return fmt.Sprintf(ifStep, condition, then, otherwise)
	case roll == 6:
		return fmt.Sprintf(`{fork: %s}`, g.steps(depth-1, firstTopic, true))
	}
	body := g.steps(depth-1, firstTopic, false)
	option := g.pick("", ", jobs: 1", `, route_by: "a"`)
	return fmt.Sprintf(`{parallel: %s%s}`, body, option)
}

// output gives a step that ends a list, since it sends every event to a sink or a topic.
func (g *Generator) output(depth, firstTopic int) string {
	roll := g.IntN(7)
	switch {
	case roll == 0 && depth > 0:
		return fmt.Sprintf(`{parallel: %s, jobs: 2}`, g.steps(depth-1, firstTopic, true))
	case roll == 1 && depth > 0:
		condition := g.condition(1)
		then := g.steps(depth-1, firstTopic, true)
		otherwise := g.steps(depth-1, firstTopic, true)
		return fmt.Sprintf(ifStep, condition, then, otherwise)
	case roll < 5 && firstTopic < g.topics:
		format := g.pick(publishSteps...)
		topic := firstTopic + g.IntN(g.topics-firstTopic)
		return fmt.Sprintf(format, topic)
	}
	return g.pick(`{to: "out"}`, `{to: "files"}`, `{load_balance: ["out", "files"]}`)
}

// Spec gives a whole spec. Its pipelines form a chain: each but the last publishes to a topic that the next reads.
func (g *Generator) Spec() string {
	g.topics = g.IntN(3)
	spec := []string{
		g.fill(0, `name: "$n"`),
		`tables: t: {path: "t.csv", key: "k"}`,
		g.fill(1, outSinks...),
		g.fill(0, fileSinks...),
		g.fill(0, sources...),
		fmt.Sprintf(`parsers: a: steps: [%s, {if: "a", then: [%s]}]`, g.Edit(), g.Edit()),
	}
	input := g.pick(`{from: "in"}`, `{parallel: [{from: "in"}]}`)
	for i := range g.topics + 1 {
		if i < g.topics {
			input += fmt.Sprintf(`, {fork: [{publish: "t%d.x"}]}`, i)
			spec = append(spec, fmt.Sprintf(`topics: "t%d.x": %s`, i, g.pick(topicBodies...)))
		}
		name := g.fill(0, "$n")
		steps := g.steps(2, i, true)
		spec = append(spec, fmt.Sprintf(`pipelines: "%s%d": [%s, %s]`, name, i, input, steps))
		buffer := g.pick("block", "drop", "disk")
		input = fmt.Sprintf(`{subscribe: "t%d.x", buffer: %q}`, i, buffer)
	}
	return strings.Join(spec, "\n") + "\n"
}

// Mutate makes one small change, such as a slip of the hand would.
func (g *Generator) Mutate(spec string) string {
	const (
		cutLimit  = 12
		copyLimit = 30
	)
	start := g.IntN(len(spec))
	end := min(len(spec), start+g.IntN(cutLimit))
	copyStart := g.IntN(len(spec))
	copyEnd := min(len(spec), copyStart+g.IntN(copyLimit))
	insert := g.pick("", "", spec[copyStart:copyEnd], "null", "[]", "{}", `""`, "_", "0", "-1", "#", "{", "'", "\\", "\x00")
	toQuote := strings.IndexByte(spec[start:], '"')
	replacesString := toQuote >= 0 && g.IntN(2) == 0
	if replacesString {
		// Replacing a whole string more often leaves valid CUE.
		start += toQuote
		length := strings.IndexByte(spec[start+1:], '"')
		end = min(len(spec), start+length+len(`""`))
		insert = g.pick(stringSubstitutes...)
	}
	return spec[:start] + insert + spec[end:]
}
