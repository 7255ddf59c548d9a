package parse

import (
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// KVPicker gives some fields of parse_kv's result without building it. It serves one goroutine.
type KVPicker struct {
	values []value.Value
	leads  leadMemory
}

// NewKVPicker returns a picker for distinct paths of one key each.
func NewKVPicker(wanted []scan.Path) *KVPicker {
	slots := keySlots{}
	for slot, path := range wanted {
		if len(path) == 1 && path[0] != "" {
			slots[path[0]] = slot
		}
	}
	return &KVPicker{values: make([]value.Value, len(wanted)), leads: leadMemory{slots: slots}}
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as KV does.
func (p *KVPicker) Pick(c *value.Context, v value.Value) []value.Value {
	clear(p.values)
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return p.values
	}
	text = validText(c, text)
	previous := p.leads.start()
	for at := 0; ; {
		lead := previous.next
		if !lead.isAt(text, at) {
			lead = p.leads.after(previous, text, at)
			if lead == nil {
				return p.values
			}
		}
		var member string
		member, at = valueAt(c, text, at+lead.length)
		if lead.slot != unwanted {
			p.values[lead.slot] = value.String(member)
		}
		previous = lead
	}
}
