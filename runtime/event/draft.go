package event

import (
	"math"
	"slices"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Draft collects the changes that a run of steps makes to an event, and then writes the event once. A change costs
// the same whatever the event's size, and an event pays only for the slots that it uses.
//
// It keeps the changes in one of two ways. In general they are in a tree of slots, one for each key (slot.go), and
// Write copies the unchanged text around them (write.go). An event that starts empty takes a shortcut: its changes
// are a list of notes (notes.go), and Write fills in a cached layout (layout.go).
//
// Nothing is cleared between events. Instead, a counter hands out versions and eras, and whatever carries an old one
// is out of date.
type Draft struct {
	w     *Workspace
	paths []scan.Path
	// slots is indexed by Slot. It is made when the first event comes, so a parser that never runs costs no memory.
	slots []*slot
	root  slot
	// message and tag are the two fields of an event that is still a line.
	message, tag Slot
	// isLimited says that limits.event_size applies.
	isLimited bool

	event *Event
	// clock is the counter for versions and eras. A new era starts with each event, and when an edited record is
	// replaced or dropped. A slot that carries the current era is known to be open, with no look at its parents.
	clock, era uint64
	// limit is the largest size that the current event may have when it is written.
	limit int
	// spans belong to the event that is being written. They are nil while only a single field is being written.
	spans []scan.Span

	// takesNotes says that the changes are in notes, and not in the tree.
	takesNotes bool
	notes      []note
	// cells has the noted values, indexed by Slot.
	cells []cell
	// layouts has a layout for each list of notes that has been written. recent is the one that was used last.
	layouts map[string]*layout
	recent  *layout
}

// NewDraft returns a Draft whose Slots are the indexes of some paths, which must all differ.
func (w *Workspace) NewDraft(paths []scan.Path) *Draft {
	d := w.NewUnlimitedDraft(paths)
	d.isLimited = true
	return d
}

// NewUnlimitedDraft is NewDraft for the program's own changes, which limits.event_size does not apply to.
func (w *Workspace) NewUnlimitedDraft(paths []scan.Path) *Draft { return &Draft{w: w, paths: paths} }

func (d *Draft) makeSlots() {
	d.root.node = &d.w.Table.Root
	for _, path := range d.paths {
		s := &d.root
		for _, key := range path {
			s = s.child(key)
		}
		d.slots = append(d.slots, s)
	}
	d.message = d.slotOf(messageKey)
	d.tag = d.slotOf(tagKey)
	d.makeCells()
	d.layouts = map[string]*layout{}
}

func (d *Draft) tick() uint64 {
	d.clock++
	return d.clock
}

// Begin starts on an event, with no changes. The event itself stays as it is until Write.
func (d *Draft) Begin(e *Event) {
	if d.event == nil {
		d.join()
	}
	d.event = e
	d.limit = math.MaxInt
	if d.isLimited {
		d.limit = max(d.w.Limits.EventSize, len(e.JSON))
	}
	if e.IsLine() {
		d.beginLine()
		return
	}
	d.restart(value.JSON(e.JSON))
	d.root.isOriginal = true
}

// restart makes a record the root of the tree, which puts all slots out of date.
func (d *Draft) restart(record value.Value) {
	d.takesNotes = false
	d.era = d.tick()
	d.root.version = d.era
	d.root.value = record
	d.root.place = place{}
}

// join lists the Draft in its Workspace, whose next Shrink then makes it forget its events.
func (d *Draft) join() {
	if d.slots == nil {
		d.makeSlots()
	}
	d.w.drafts = append(d.w.drafts, d)
}

func (d *Draft) beginLine() {
	d.limit = d.w.roomForLine(d.limit)
	d.Clear()
	d.Put(d.message, d.w.Repaired(value.String(d.w.line)))
	d.Put(d.tag, d.w.lineTag)
}

var emptyRecord = value.JSON("{}")

// Clear drops all fields.
func (d *Draft) Clear() {
	d.era = d.tick()
	d.takesNotes = true
	d.notes = d.notes[:0]
}

// Get gives a field's value, with the changes so far.
func (d *Draft) Get(field Slot) value.Value {
	if d.isNoted(field) {
		return d.noted(field)
	}
	d.useTree()
	s := d.slots[field]
	if !d.isFresh(s) {
		if s.parent != &d.root && !d.isFresh(s.parent) {
			d.refresh(s.parent)
		}
		if s.stamp != s.parent.version {
			if s.parent.isSearched || !s.parent.value.Exists() {
				return value.Null()
			}
			d.load(s)
		}
	}
	if !s.isEdited {
		return s.value
	}
	return d.record(s)
}

// Set is Put, but null drops the field.
func (d *Draft) Set(field Slot, v value.Value) {
	switch {
	case v.IsNull():
		d.Drop(field)
	case d.isNoted(field):
		d.notePut(field, v)
	default:
		d.put(d.slots[field], v)
	}
}

// Put gives a field a value, unless that is absent. A new field goes last. Parents are created, and take the place
// of whatever is not a record.
func (d *Draft) Put(field Slot, v value.Value) {
	if v.Exists() {
		d.putExisting(field, v)
	}
}

// putExisting is a separate function so that Put can be inlined.
func (d *Draft) putExisting(field Slot, v value.Value) {
	if d.isNoted(field) {
		d.notePut(field, v)
		return
	}
	d.put(d.slots[field], v)
}

func (d *Draft) put(s *slot, v value.Value) {
	d.useTree()
	parent := s.parent
	if parent.era != d.era {
		d.open(parent)
	}
	if s.isSurelyAbsent() {
		d.add(s, v)
		return
	}
	if s.stamp != parent.version {
		d.load(s)
	}
	s.attach()
	d.replace(s, v)
}

// add gives a value to a field that its parent, which is open, does not have.
func (d *Draft) add(s *slot, v value.Value) {
	parent := s.parent
	s.stamp = parent.version
	s.version = d.tick()
	s.value = v
	s.place = place{}
	s.position = uint32(len(parent.added))
	s.isAdded = true
	parent.added = append(parent.added, s)
}

// Drop removes a field.
func (d *Draft) Drop(field Slot) {
	if d.isNoted(field) {
		d.noteDrop(field)
		return
	}
	d.useTree()
	d.drop(d.slots[field])
}

func (d *Draft) drop(s *slot) {
	if !d.isFresh(s) {
		d.refresh(s)
	}
	if !s.value.Exists() {
		return
	}
	if s.parent.era != d.era {
		d.open(s.parent)
	}
	if s.isAdded {
		s.parent.added[s.position] = nil
		s.isAdded = false
	} else {
		s.attach()
		s.isCut = true
	}
	d.replace(s, value.Null())
}

// replace gives a slot another value. Its new version puts the slots under it out of date.
func (d *Draft) replace(s *slot, v value.Value) {
	if s.isEdited {
		d.era = d.tick()
	}
	s.value = v
	s.version = d.tick()
	s.isOriginal = false
	s.isEdited = false
	s.isSearched = false
	s.goesIfEmpty = false
}

// open prepares a slot for changes to its fields. It and all slots above it become edited records, and are created
// if they are absent.
func (d *Draft) open(s *slot) {
	if s.parent != nil {
		d.openField(s)
	}
	if !s.isEdited {
		s.isEdited = true
		s.changed = s.changed[:0]
		s.added = s.added[:0]
	}
	s.era = d.era
}

func (d *Draft) openField(s *slot) {
	if s.parent.era != d.era {
		d.open(s.parent)
	}
	if s.isSurelyAbsent() {
		d.add(s, emptyRecord)
		s.isSearched = true
		return
	}
	if s.stamp != s.parent.version {
		d.load(s)
	}
	s.attach()
	if s.value.Kind() != value.KindRecord {
		d.replace(s, emptyRecord)
		s.isSearched = true
	}
}

// forget drops the Draft's pointers into events, so that the collector can free those.
func (d *Draft) forget() {
	d.root.forget()
	for i := range d.cells {
		d.cells[i].value = value.Null()
	}
	d.event = nil
}

// slotOf gives the Slot of a top-level field, and adds one if the Draft's paths do not have it.
func (d *Draft) slotOf(key string) Slot {
	s := d.root.child(key)
	if !slices.Contains(d.slots, s) {
		d.slots = append(d.slots, s)
	}
	return Slot(slices.Index(d.slots, s))
}
