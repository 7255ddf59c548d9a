package syslog

import (
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Picker gives fields of parse_syslog's result without building it. It is for one worker.
type Picker struct {
	wanted   []syslog.Field
	zoneName value.Value
	parts    value.Parts
	// message and clock are empty between calls. They are here so that they are not allocated for each.
	message syslog.Message
	clock   syslog.Clock
	// isQuiet says that a failure only leaves the values absent.
	isQuiet bool
}

// NewPicker takes paths of one key each. The empty path gives the whole result, and the path {""} gives true if the
// text is syslog.
func NewPicker(wanted []scan.Path, zoneName value.Value) *Picker {
	p := &Picker{zoneName: zoneName, parts: value.NewParts(len(wanted))}
	for _, path := range wanted {
		switch {
		case len(path) == 0:
			p.wanted = append(p.wanted, (*syslog.Message).Record)
		case path[0] == "":
			p.wanted = append(p.wanted, func(*syslog.Message, *value.Context, *syslog.Clock) value.Value { return value.Bool(true) })
		default:
			p.wanted = append(p.wanted, syslog.FieldNamed(path[0]))
		}
	}
	return p
}

// NewPickerOrNull is NewPicker for ParseOrNull.
func NewPickerOrNull(wanted []scan.Path, zoneName value.Value) *Picker {
	p := NewPicker(wanted, zoneName)
	p.isQuiet = true
	return p
}

// Pick gives a value for each wanted part, good until the next call. It fails as Parse does.
func (p *Picker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	if p.isQuiet {
		earlier := c.TakeFailure()
		defer c.Recover(value.Null(), earlier)
	}
	ok := read(c, v, p.zoneName, &p.message, &p.clock)
	if !ok {
		return p.parts.Values
	}
	for i, field := range p.wanted {
		p.parts.Values[i] = field(&p.message, c, &p.clock)
	}
	p.message = syslog.Message{}
	p.clock = syslog.Clock{}
	return p.parts.Values
}
