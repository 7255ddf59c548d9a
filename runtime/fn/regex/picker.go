package regex

import (
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Picker gives some fields of parse_regex's result without building the record. It is for one worker.
type Picker struct {
	regex *pattern.Pattern
	// captures has the groups that bear the name of a wanted field.
	captures []capture
	offsets  []int
	parts    value.Parts
}

// capture links a group of the pattern to a wanted field. Several groups may have the same name.
type capture struct{ group, field int }

// NewPicker takes paths of one key each: the name of a group, which need not exist.
func NewPicker(wanted []scan.Path, regex *pattern.Pattern) *Picker {
	p := &Picker{regex: regex, offsets: regex.NewOffsets(), parts: value.NewParts(len(wanted))}
	for i, path := range wanted {
		for group, name := range regex.SubexpNames() {
			if name != "" && name == path[0] {
				p.captures = append(p.captures, capture{group: group, field: i})
			}
		}
	}
	return p
}

// Pick gives a value for each wanted field, good until the next call. It fails as Parse does.
func (p *Picker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	s, ok := c.Need("parse_regex", v)
	if !ok {
		return p.parts.Values
	}
	match := p.offsets
	found := p.regex.Find(s, match)
	if !found {
		return p.parts.Values
	}
	values := p.parts.Values
	for _, each := range p.captures {
		start, end := match[2*each.group], match[2*each.group+1]
		picked := &values[each.field]
		switch {
		case start < 0:
		case picked.Exists():
			*picked = groups(c, p.regex, s, match).Field(p.regex.SubexpNames()[each.group])
		default:
			*picked = value.String(s[start:end])
		}
	}
	return values
}
