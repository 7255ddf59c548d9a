package regex

import (
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Picker gives some fields of parse_regex's result without building the record. It is for one worker.
type Picker struct {
	regex *pattern.Pattern
	// groups has, for each wanted field, the numbers of the groups that bear its name.
	groups  [][]int
	offsets []int
	parts   value.Parts
}

// NewPicker takes paths of one key each: the name of a group, which need not exist.
func NewPicker(wanted []scan.Path, regex *pattern.Pattern) *Picker {
	p := &Picker{regex: regex, offsets: regex.NewOffsets(), groups: make([][]int, len(wanted)), parts: value.NewParts(len(wanted))}
	for i, path := range wanted {
		for group, name := range regex.SubexpNames() {
			if name != "" && name == path[0] {
				p.groups[i] = append(p.groups[i], group)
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
	for i, numbers := range p.groups {
		for _, group := range numbers {
			switch {
			case match[2*group] < 0:
			case p.parts.Values[i].Exists():
				p.parts.Values[i] = groups(c, p.regex, s, match).Field(p.regex.SubexpNames()[group])
			default:
				p.parts.Values[i] = value.String(s[match[2*group]:match[2*group+1]])
			}
		}
	}
	return p.parts.Values
}
