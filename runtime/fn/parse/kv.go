package parse

import (
	"sync"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// recordReaders is a pool of *KVPicker for KV, so that the order of keys that one call has learned serves the next.
var recordReaders = sync.Pool{New: func() any { return NewKVPicker(nil, value.Null(), value.Null()) }}

// KV is parse_kv. Words without a = are left out, and a repeated key gives a list.
func KV(c *value.Context, v, separator, assign value.Value) value.Value {
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return value.Null()
	}
	if !separator.IsNull() {
		return newKVSyntax(c, separator, assign).record(c, text)
	}
	return kvRecord(c, text)
}

func kvRecord(c *value.Context, text string) value.Value {
	record := newPairs(c)
	reader := recordReaders.Get().(*KVPicker)
	reader.read(c, text, &record)
	recordReaders.Put(reader)
	return record.done()
}

// KVPicker gives some fields of parse_kv's result without building it. It serves one goroutine.
type KVPicker struct {
	parts  value.Parts
	leads  leadMemory
	syntax kvSyntax
}

// NewKVPicker returns a picker for distinct paths of one key each. The separator and assign may be null.
func NewKVPicker(wanted []scan.Path, separator, assign value.Value) *KVPicker {
	return &KVPicker{
		parts:  value.NewParts(len(wanted)),
		leads:  leadMemory{slots: newKeySlots(wanted)},
		syntax: newKVSyntax(new(value.Context), separator, assign),
	}
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as KV does.
func (p *KVPicker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return p.parts.Values
	}
	if p.syntax.separator != "" {
		p.syntax.pick(c, text, p.leads.slots, p.parts.Values)
		return p.parts.Values
	}
	hasRepeat := p.read(c, text, nil)
	if hasRepeat {
		p.leads.slots.fillLists(c, p.parts.Values, kvRecord(c, text))
	}
	return p.parts.Values
}

// read takes text apart as a lead (see leads.go), a value, a lead, a value and so on.
// Wanted values go to their slots, and every pair to the record, if there is one.
// It reports whether a wanted key came more than once.
func (p *KVPicker) read(c *value.Context, text string, record *pairs) (hasRepeat bool) {
	source, isASCII := pad(c, text)
	if !isASCII && !utf8.ValidString(text) {
		text = c.ValidText(text)
		source, _ = pad(c, text)
	}
	cursor := kvCursor{text: text, source: source, lead: p.leads.start(), limit: len(text)}
	if record != nil {
		cursor.limit = 0 // so that readPlain returns after each pair, which the record needs
	}
	for cursor.at < len(text) {
		cursor.lead = p.leads.after(cursor.lead, text, source, cursor.at)
		if cursor.lead == nil {
			break
		}
		cursor.at += cursor.lead.length
		key := cursor.lead.key(text[:cursor.at])
		member, isPlain := cursor.readPlain(p.parts.Values)
		if !isPlain {
			member, cursor.at = quotedValue(c, text, cursor.at)
			cursor.fill(p.parts.Values, cursor.lead, member)
		}
		if record != nil && key != "" {
			record.put(key, value.String(member))
		}
	}
	return cursor.hasRepeat
}
