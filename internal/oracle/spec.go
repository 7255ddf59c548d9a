package oracle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Spec is many cases in one program.
type Spec struct{ Cases []*Case }

// NewSpec makes the spec for a seed. With an odd seed, two of its cases name over a hundred paths each.
// The checker is likely to refuse some steps. Pass their lines to Replace or Remove.
func NewSpec(seed uint64, cases int) *Spec {
	spec := &Spec{}
	for i := range cases {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		isWide := seed%2 == 1 && i%(cases/2) == 1
		spec.Cases = append(spec.Cases, newCase(random, fmt.Sprint("case", i), isWide))
	}
	return spec
}

// sourceLine is a line of the spec. If a step starts on it, the other fields give that step and its position.
type sourceLine struct {
	text  string
	step  *step
	block *block
	place place
}

func (b *block) lines(where place) []sourceLine {
	var lines []sourceLine
	indent := strings.Repeat("\t", where.depth+1)
	for _, s := range b.steps {
		start := sourceLine{text: indent + "{" + s.text + "},", step: s, block: b, place: where}
		if s.blocks == nil {
			lines = append(lines, start)
			continue
		}
		if s.isScope {
			start.text = indent + "[{" + s.text + "},"
			lines = append(lines, start)
			lines = append(lines, s.blocks[0].lines(where)...)
			lines = append(lines, sourceLine{text: indent + "],"})
			continue
		}
		opening := indent + "{"
		if s.text != "" {
			opening += s.text + ", "
		}
		for _, inner := range s.blocks {
			start.text = opening + inner.key + ": ["
			lines = append(lines, start)
			lines = append(lines, inner.lines(where.inner())...)
			opening = indent + "], "
		}
		lines = append(lines, sourceLine{text: indent + "]},"})
	}
	return lines
}

func (c *Case) lines() []sourceLine {
	var lines []sourceLine
	write := func(format string, args ...any) {
		lines = append(lines, sourceLine{text: fmt.Sprintf(format, args...)})
	}
	format := "json"
	if c.isLines {
		format = "lines"
	}
	write(`sources: %s: {driver: "file", path: %[1]q, format: %q}`, c.name, format)
	if c.parser != nil {
		write(`sources: %s: source_type: %[1]q`, c.name)
		write(`parsers: %s: steps: [`, c.name)
		lines = append(lines, c.parser.lines(place{inParser: true})...)
		write(`]`)
	}
	write(`pipelines: %s: [{from: %[1]q},`, c.name)
	lines = append(lines, c.pipeline.lines(place{})...)
	write(`]`)
	for _, sink := range c.pipeline.sinks() {
		write(`sinks: %s: {driver: "file", path: %[1]q}`, sink)
	}
	return lines
}

// String gives the case as a spec of its own.
func (c *Case) String() string {
	return strings.Join(mapped(c.lines(), func(line sourceLine) string { return line.text + "\n" }), "")
}

// String gives the text of the spec.
func (s *Spec) String() string { return strings.Join(mapped(s.Cases, (*Case).String), "") }

// Replace puts a new random step in the place of each on these lines, which count from 1.
func (s *Spec) Replace(lineNumbers []int) {
	s.change(lineNumbers, func(c *Case, where place) []*step { return []*step{c.step(where)} })
}

// Remove takes out the steps on these lines.
func (s *Spec) Remove(lineNumbers []int) {
	s.change(lineNumbers, func(*Case, place) []*step { return nil })
}

func (s *Spec) change(lineNumbers []int, substitute func(*Case, place) []*step) {
	number := 0
	for _, c := range s.Cases {
		// A new step works on what the steps before it write.
		c.isRepairing = true
		c.written = nil
		c.calls = nil
		for _, line := range c.lines() {
			number++
			if line.step == nil || line.step.sink != "" {
				continue
			}
			if !slices.Contains(lineNumbers, number) {
				c.written = append(c.written, line.step.targets...)
				continue
			}
			// A step with several blocks has a line for each, and may already have been replaced at an earlier one.
			i := slices.Index(line.block.steps, line.step)
			if i >= 0 {
				replacement := substitute(c, line.place)
				line.block.steps = slices.Replace(line.block.steps, i, i+1, replacement...)
			}
		}
	}
}
