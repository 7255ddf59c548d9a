package parse

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// recordReaders keep what KV has learned about the order of keys from one call to the next.
var recordReaders = sync.Pool{New: func() any { return NewKVPicker(nil) }}

// KV is parse_kv. Words without a = are left out.
func KV(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_kv", v)
	if !ok {
		return value.Null()
	}
	record := newPairs(c)
	reader := recordReaders.Get().(*KVPicker)
	reader.read(c, text, &record)
	recordReaders.Put(reader)
	return record.done()
}

// KVPicker gives some fields of parse_kv's result without building it. It serves one goroutine.
type KVPicker struct {
	values []value.Value
	leads  leadMemory
}

// NewKVPicker returns a picker for distinct paths of one key each.
func NewKVPicker(wanted []scan.Path) *KVPicker {
	return &KVPicker{values: make([]value.Value, len(wanted)), leads: leadMemory{slots: newKeySlots(wanted)}}
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as KV does.
func (p *KVPicker) Pick(c *value.Context, v value.Value) []value.Value {
	clear(p.values)
	text, ok := c.Need("parse_kv", v)
	if ok {
		p.read(c, validText(c, text), nil)
	}
	return p.values
}

// read takes text apart as a lead, a value, a lead, a value and so on. Wanted values go to their slots, and
// all others to the record, if there is one.
//
// A value ends at its closing quote, or at white space. A comma or a semicolon before that white space is a
// separator. The usual pair takes no call, which is why this is one loop.
func (p *KVPicker) read(c *value.Context, text string, record *pairs) {
	source := pad(c, text)
	lead := p.leads.start()
	for at := 0; at < len(text); {
		previous := lead
		lead = previous.next
		if !lead.headIsAt(source, at) || lead.length > headSize && !lead.tailIsAt(source, at) {
			lead = p.leads.after(previous, text, source, at)
			if lead == nil {
				return
			}
		}
		start := at + lead.length
		var member string
		switch source.byte(start) {
		case '"':
			end := source.quoteOrBackslash(start + 1)
			if source.byte(end) == '"' {
				member = text[start+1 : end]
				at = end + 1
				break
			}
			fallthrough
		case '\'':
			member, at = quotedValue(c, text, start)
		default:
			at = source.blank(start)
			member = text[start:at]
			if isSeparator(source.byte(at-1)) && at < len(text) {
				member = text[start : at-1]
			}
		}
		if lead.slot != unwanted {
			p.values[lead.slot] = value.String(member)
		} else if record != nil {
			record.put(text[start-lead.keyStart:start-lead.keyEnd], value.String(member))
		}
	}
}

func isSeparator(b byte) bool { return b == ',' || b == ';' }

// quotedValue reads any quoted value, also one that has escapes or is not closed, and gives the place after it.
func quotedValue(c *value.Context, text string, at int) (member string, next int) {
	quote := text[at]
	at++
	member, _, _ = strings.Cut(text[at:], text[at-1:at])
	if strings.IndexByte(member, '\\') < 0 {
		return member, at + len(member) + 1
	}
	buffer := c.Buffer()
	out := *buffer
	for ; at < len(text) && text[at] != quote; at++ {
		if text[at] == '\\' && at+1 < len(text) && (text[at+1] == quote || text[at+1] == '\\') {
			at++
		}
		out = append(out, text[at])
	}
	*buffer = out
	return lex.View(out), at + 1
}
