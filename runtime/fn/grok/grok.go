// Package grok is parse_grok, for patterns that the compiler has expanded.
package grok

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/fn/core"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Type is what the text of a capture becomes.
type Type uint8

// The types.
const (
	String Type = iota
	Int
	Float
	Bool
)

// Capture is a group of a pattern.
type Capture struct {
	// Field is an index of the Parser's fields.
	Field int
	Type  Type
}

// Pattern is one argument of parse_grok, with a Capture for each group.
type Pattern struct {
	Regex    *pattern.Marked
	Captures []Capture
}

// Parser has the patterns of one call. Goroutines may share it.
type Parser struct {
	fields   []scan.Path
	patterns []Pattern
	// readers is a pool of *reader, for Parse.
	readers sync.Pool
}

// New takes the paths of all captures in the order of the result, so that those of one nested record are neighbours.
func New(fields []scan.Path, patterns ...Pattern) *Parser {
	p := &Parser{fields: fields, patterns: patterns}
	p.readers.New = func() any { return p.newReader(make([]value.Value, len(fields))) }
	return p
}

// Parse is parse_grok. A capture that took no part in the match is left out. Captures of one name that both took
// part give a list.
func Parse(c *value.Context, v value.Value, p *Parser) value.Value {
	r := p.readers.Get().(*reader)
	defer p.readers.Put(r)
	defer clear(r.values)
	found := r.read(c, v)
	if !found {
		return value.Null()
	}
	return r.record(c, 0, len(p.fields), 0)
}

// ParseOrNull is Parse, with null in place of a failure.
func ParseOrNull(c *value.Context, v value.Value, p *Parser) value.Value {
	earlier := c.TakeFailure()
	return c.Recover(Parse(c, v, p), earlier)
}

// reader is a Parser with room for one match.
type reader struct {
	*Parser
	offsets []int
	// values has a value for each field. All must be absent before read.
	values []value.Value
}

func (p *Parser) newReader(values []value.Value) *reader {
	groups := 0
	for _, each := range p.patterns {
		groups = max(groups, len(each.Captures))
	}
	return &reader{Parser: p, offsets: make([]int, 2*groups+2), values: values}
}

// read fills the values from the first pattern that matches. It is false if none does, and after a failure.
func (r *reader) read(c *value.Context, v value.Value) bool {
	s, ok := c.Need("parse_grok", v)
	if !ok {
		return false
	}
	for _, each := range r.patterns {
		found := each.Regex.Find(s, r.offsets[:2*len(each.Captures)+2])
		if found {
			return r.fill(c, s, each.Captures)
		}
	}
	return false
}

func (r *reader) fill(c *value.Context, s string, captures []Capture) bool {
	for i, capture := range captures {
		start, end := r.offsets[2*i+2], r.offsets[2*i+3]
		if start < 0 {
			continue
		}
		v := value.String(s[start:end])
		if capture.Type != String {
			v = r.convert(c, v, capture)
			if v.IsNull() {
				clear(r.values)
				return false
			}
		}
		field := &r.values[capture.Field]
		if field.Exists() {
			v = appended(c, *field, v)
		}
		*field = v
	}
	return true
}

// convert gives null after a failure, whose reason names the capture.
func (r *reader) convert(c *value.Context, text value.Value, capture Capture) value.Value {
	hadFailed := c.HasFailed()
	var converted value.Value
	var needs string
	switch capture.Type {
	case Int:
		converted, needs = core.Int(c, text), "a number that fits an int"
	case Float:
		converted, needs = core.Float(c, text), "a number"
	default:
		converted, needs = core.Bool(c, text), "a boolean"
	}
	if !converted.IsNull() || hadFailed {
		return converted
	}
	c.TakeFailure()
	return c.Fail("parse_grok: the capture " + strings.Join(r.fields[capture.Field], ".") + " is not " + needs)
}

// appended gives the list of a field's earlier value or values, and one more.
func appended(c *value.Context, earlier, v value.Value) value.Value {
	if earlier.Kind() != value.KindList {
		return c.List(earlier, v)
	}
	list := c.NewList()
	for element := range earlier.Elements() {
		list.Add(element)
	}
	return list.Add(v).Done()
}

// record gives the fields from first up to end, whose first depth keys are the same. A nested record that would be
// empty is absent.
func (r *reader) record(c *value.Context, first, end, depth int) value.Value {
	for first < end && !r.values[first].Exists() {
		first++
	}
	if first == end && depth > 0 {
		return value.Value{}
	}
	record := c.NewRecord()
	for first < end {
		key := r.fields[first][depth]
		v := r.values[first]
		next := first + 1
		if len(r.fields[first]) > depth+1 {
			for next < end && r.fields[next][depth] == key {
				next++
			}
			v = r.record(c, first, next, depth+1)
		}
		if v.Exists() {
			record.Put(key, v)
		}
		first = next
	}
	return record.Done()
}
