package grok

import (
	"slices"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Picker gives parts of parse_grok's result, and builds only the records among them. It is for one worker.
type Picker struct {
	reader *reader
	wanted []part
	// parts has a value for each wanted part, and then the reader's values.
	parts value.Parts
	// isQuiet says that a failure counts as no match.
	isQuiet bool
}

// part is what one wanted path gives. It covers the Parser's fields from first up to end, and the path has depth keys.
type part struct {
	first, end, depth int
	kind              partKind
}

type partKind uint8

const (
	absentPart partKind = iota
	fieldPart
	recordPart
	matchedPart
)

// NewPicker takes any paths. The empty path gives the whole result, and the path {""} gives true if a pattern has matched.
func NewPicker(wanted []scan.Path, parser *Parser) *Picker {
	p := &Picker{parts: value.NewParts(len(wanted) + len(parser.fields))}
	p.reader = parser.newReader(p.parts.Values[len(wanted):])
	for _, path := range wanted {
		p.wanted = append(p.wanted, parser.partAt(path))
	}
	return p
}

// NewPickerOrNull is NewPicker for ParseOrNull.
func NewPickerOrNull(wanted []scan.Path, parser *Parser) *Picker {
	p := NewPicker(wanted, parser)
	p.isQuiet = true
	return p
}

func (p *Parser) partAt(path scan.Path) part {
	isInside := func(field scan.Path) bool { return len(field) >= len(path) && slices.Equal(field[:len(path)], path) }
	first := slices.IndexFunc(p.fields, isInside)
	switch {
	case len(path) == 1 && path[0] == "":
		return part{kind: matchedPart}
	case first < 0:
		return part{kind: absentPart}
	case len(p.fields[first]) == len(path):
		return part{kind: fieldPart, first: first}
	}
	end := first
	for end < len(p.fields) && isInside(p.fields[end]) {
		end++
	}
	return part{kind: recordPart, first: first, end: end, depth: len(path)}
}

// Pick gives a value for each wanted part, good until the next call. It fails as Parse does.
func (p *Picker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	picked := p.parts.Values[:len(p.wanted)]
	found := p.read(c, v)
	for i, wanted := range p.wanted {
		switch {
		case wanted.kind == fieldPart:
			picked[i] = p.reader.values[wanted.first]
		case wanted.kind == recordPart && found:
			picked[i] = p.reader.record(c, wanted.first, wanted.end, wanted.depth)
		case wanted.kind == recordPart && wanted.depth == 0:
			picked[i] = value.Null()
		case wanted.kind == matchedPart && found:
			picked[i] = value.Bool(true)
		}
	}
	return picked
}

func (p *Picker) read(c *value.Context, v value.Value) bool {
	if !p.isQuiet {
		return p.reader.read(c, v)
	}
	earlier := c.TakeFailure()
	found := p.reader.read(c, v)
	c.Recover(value.Null(), earlier)
	return found
}
