package event

import (
	"unsafe"

	"github.com/pipec-dev/pipec/runtime/value"
)

// A Draft that starts empty does not build its tree at once. While the changes concern only lone fields, they cannot
// affect each other's values, so it only notes which slots were given one or dropped. The notes decide the keys of
// the event and their order, and so a layout made for one event serves all with the same notes.

// note is a Slot, doubled, plus one for a drop.
type note uint32

// cell is what a Draft has of a Slot while it takes notes.
type cell struct {
	// value is valid only while era equals the Draft's era.
	value value.Value
	era   uint64
	// done marks the cells that one call of AppendWithout has dealt with.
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
	d.notes = append(d.notes, note(2*field))
}

func (d *Draft) noteDrop(field Slot) {
	if d.noted(field).Exists() {
		d.cells[field].value = value.Null()
		d.notes = append(d.notes, note(2*field+1))
	}
}

// notesAsText gives a view of the notes, to look them up by.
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
		s, v := d.slots[n/2], d.cells[n/2].value
		switch {
		case n%2 == 1:
			d.drop(s)
		case v.Exists():
			d.put(s, v)
		default:
			d.put(s, emptyRecord) // any value will do, since a later note drops it
		}
	}
}
