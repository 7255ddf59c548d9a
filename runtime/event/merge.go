package event

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// A Draft makes a slot for each key that is merged into it, within these bounds.
const (
	mostLearnedKeys   = 1024
	longestLearnedKey = 64
)

// Merge is Workspace.Merge as changes to the draft, for steps that go on to take the event apart. It spares them
// writing the event and searching it again.
func (d *Draft) Merge(record value.Value) {
	if record.Kind() != value.KindRecord {
		d.w.Mistyped("merge", record, "a record")
		return
	}
	text := d.w.Encode(record)
	for i := 1; i < len(text)-1; {
		key, colon := lex.Key(text, i)
		end := lex.ValueEnd(text, colon+1)
		isPut := d.PutKey(key, value.JSON(text[colon+1:end]))
		if !isPut {
			d.mergeWritten(record)
			return
		}
		i = end + 1
	}
}

// PutKey is Put for a top-level field that may have no Slot. It reports false, and does nothing, if the Draft
// cannot learn another key.
func (d *Draft) PutKey(key string, v value.Value) bool {
	s := d.root.children.find(key)
	if s == nil {
		s = d.learn(key)
	}
	switch {
	case s == nil:
		return false
	case s.hasNumber && d.isNoted(s.number):
		d.notePut(s.number, v)
	default:
		d.put(s, v)
	}
	return true
}

// learn adds a slot for a top-level key, or gives nil past the bounds.
func (d *Draft) learn(key string) *slot {
	if len(d.slots) >= len(d.paths)+mostLearnedKeys || len(key) > longestLearnedKey {
		return nil
	}
	// The event's text may have the key, which no search so far has looked for.
	if !d.takesNotes && d.w.Encode(d.root.value) != "{}" {
		d.root.isSearched = false
	}
	s := d.root.child(strings.Clone(key))
	s.number = Slot(len(d.slots))
	s.hasNumber = true
	d.slots = append(d.slots, s)
	if len(d.cells) == cap(d.cells) {
		d.forgetLayouts() // they point into the cells, which are about to move
	}
	d.cells = append(d.cells, cell{isLone: true})
	return s
}

// mergeWritten is the slow way: it writes the event, and merges the record into that text.
func (d *Draft) mergeWritten(record value.Value) {
	d.Write()
	if d.w.HasFailed() {
		return
	}
	d.w.Merge(d.event, record)
	d.Begin(d.event)
}
