package event

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/value"
)

// A Draft that starts empty does not build its tree at once. A field is lone if no other Slot lies inside it or around
// it, so that a change to it cannot affect another's value. While all changes are to lone fields, the Draft only notes
// which slots were put or dropped. The notes decide the event's keys and their order, so a layout that was made for one
// event serves all with the same notes.

// note records one change: the Slot in its upper bits, and in its lowest bit whether the field was dropped.
type note uint32

func putNote(field Slot) note  { return note(field << 1) }
func dropNote(field Slot) note { return note(field<<1 | 1) }

func (n note) slot() Slot   { return Slot(n >> 1) }
func (n note) isDrop() bool { return n&1 == 1 }

// cell holds a Slot's value while the Draft takes notes.
type cell struct {
	// value is valid only while era equals the Draft's era.
	value value.Value
	era   uint64
	// done equals the mark of a call of AppendWithout once that call has written the field, or must leave it out.
	done uint64
	// within is the record around the field, and nil for a top-level one.
	within *slot
	// isLone says that no other Slot lies inside the field or around it.
	isLone bool
}

func (d *Draft) makeCells() {
	d.cells = make([]cell, len(d.slots))
	isNamed := map[*slot]bool{}
	for _, s := range d.slots {
		isNamed[s] = true
	}
	for number, s := range d.slots {
		s.number = Slot(number)
		s.hasNumber = true
		isLone := len(s.children.all) == 0
		for above := s.parent; above != nil; above = above.parent {
			isLone = isLone && !isNamed[above]
		}
		d.cells[number].isLone = isLone
		if s.parent != &d.root {
			d.cells[number].within = s.parent
		}
	}
}

func (d *Draft) isNoted(field Slot) bool { return d.takesNotes && d.cells[field].isLone }

func (d *Draft) noted(field Slot) value.Value {
	if d.cells[field].era != d.era {
		return value.Null()
	}
	return d.cells[field].value
}

func (d *Draft) notePut(field Slot, v value.Value) {
	c := &d.cells[field]
	c.era = d.era
	c.value = v
	d.notes = append(d.notes, putNote(field))
}

func (d *Draft) noteDrop(field Slot) {
	if d.noted(field).Exists() {
		d.cells[field].value = value.Null()
		d.notes = append(d.notes, dropNote(field))
	}
}

// notesAsText gives the memory of the notes as a string, for use as a map's key.
func notesAsText(notes []note) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(notes))), len(notes)*int(unsafe.Sizeof(note(0))))
}

// useTree ends the taking of notes, if that is going on, and makes the noted changes in the tree.
func (d *Draft) useTree() {
	if d.takesNotes {
		d.replayNotes()
	}
}

func (d *Draft) replayNotes() {
	d.restart(emptyRecord)
	d.root.isSearched = true
	d.open(&d.root)
	for _, n := range d.notes {
		s, v := d.slots[n.slot()], d.cells[n.slot()].value
		switch {
		case n.isDrop():
			d.drop(s)
		case v.Exists():
			d.put(s, v)
		default:
			d.put(s, emptyRecord) // any value will do, since a later note drops it
		}
	}
}
