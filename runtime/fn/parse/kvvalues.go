package parse

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/value"
)

// kvCursor is a place in a text of key=value pairs.
type kvCursor struct {
	text   string
	source padded
	at     int
	// lead is the lead that the cursor passed last.
	lead *knownLead
	// limit is the place from which readPlain starts no further pair.
	limit int
	// hasRepeat says that a slot has been filled twice.
	hasRepeat bool
}

// fill puts a lead's value in its slot, if it is wanted.
func (k *kvCursor) fill(values []value.Value, lead *knownLead, member string) {
	if uint(lead.slot) >= uint(len(values)) { // this is true for unwanted, and spares a bounds check
		return
	}
	slot := &values[lead.slot]
	if slot.Exists() {
		k.hasRepeat = true
	}
	*slot = value.String(member)
}

// readPlain reads the value at the cursor into its slot, and then more pairs for as long as their leads come
// in the remembered order. It gives the last value, or stops before one that needs quotedValue and reports false.
//
// A value ends at its closing quote, or at white space. A comma or a semicolon before that white space is a
// separator. The loop makes no call, so that its state stays in registers.
func (k *kvCursor) readPlain(values []value.Value) (member string, isPlain bool) {
	lead, at := k.lead, k.at
	for {
		start := at
		var end int
		first := k.source.byte(at)
		if first == '"' {
			start++
			end = k.source.quotes.next(start)
			if k.source.byte(end) != '"' {
				break
			}
			at = end + 1
		} else {
			if first == '\'' {
				break
			}
			at = k.source.blanks.next(start)
			end = at
			if isSeparator(k.source.byte(at-1)) && at < len(k.text) {
				end--
			}
		}
		member = substring(k.text, start, end)
		k.fill(values, lead, member)
		next := lead.next
		if at >= k.limit || !next.headIsAt(k.source, at) || next.length > headSize && !next.tailIsAt(k.source, at) {
			k.lead, k.at = lead, at
			return member, true
		}
		lead = next
		at += next.length
	}
	k.lead, k.at = lead, at
	return "", false
}

// substring is text[start:end] without the checks of its bounds.
func substring(text string, start, end int) string {
	if start == end {
		return "" // a pointer to the end of the text would point into another object
	}
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), start)), end-start)
}

func isSeparator(b byte) bool { return b == ',' || b == ';' }
