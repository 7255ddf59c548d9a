package event

import "math"

// AppendWithout appends the event with its changes so far, but without some fields, and without the records that are
// then empty. The ocsf step makes "unmapped" with it. Afterwards the Draft may or may not still have those fields.
func (d *Draft) AppendWithout(json []byte, fields []Slot) []byte {
	if d.takesNotes && d.hasSimpleNotes(fields) {
		return d.appendNotesWithout(json, fields)
	}
	d.useTree()
	for _, field := range fields {
		d.take(d.slots[field])
	}
	if !d.root.isEdited {
		return d.root.value.AppendJSON(json)
	}
	limit := d.limit
	d.limit = math.MaxInt // Become checks the whole
	d.spans = nil
	json = d.appendRecord(json, &d.root)
	d.limit = limit
	return json
}

// take drops a field, and marks the records around it to go if they end up empty.
func (d *Draft) take(s *slot) {
	if !d.isFresh(s) {
		d.refresh(s)
	}
	if !s.value.Exists() {
		return
	}
	d.drop(s)
	for above := s.parent; above.parent != nil; above = above.parent {
		above.goesIfEmpty = true
	}
}

// hasSimpleNotes reports whether AppendWithout can write the notes in their order, with no tree. That takes notes that
// put only top-level fields, and at most one unbroken run of fields into one top-level record, such as a syslog header.
// No field may have been dropped and put again, since that moves it to the end. The fields to leave out must be lone.
func (d *Draft) hasSimpleNotes(fields []Slot) bool {
	var record, previous *slot
	for _, n := range d.notes {
		c := &d.cells[n.slot()]
		isDrop := n.isDrop()
		if isDrop && c.value.Exists() {
			return false
		}
		if c.within != nil {
			startsRun := c.within != previous
			if isDrop || startsRun && (record != nil || c.within.parent != &d.root) {
				return false
			}
			record = c.within
		}
		previous = c.within
	}
	for _, field := range fields {
		if !d.cells[field].isLone {
			return false
		}
	}
	return true
}

func (d *Draft) appendNotesWithout(json []byte, fields []Slot) []byte {
	done := d.tick()
	for _, field := range fields {
		d.cells[field].done = done
	}
	start := len(json)
	// open is the record that the last field was written into.
	var open *slot
	for _, n := range d.notes {
		c := &d.cells[n.slot()]
		if c.done == done || !c.value.Exists() {
			continue
		}
		c.done = done
		label := &d.slots[n.slot()].label
		switch c.within {
		case open:
			json = label.Append(json)
		case nil:
			json = label.Append(append(json, '}'))
		default:
			json = append(c.within.label.Append(json), '{')
			json = append(json, label.Text()[len(","):]...)
		}
		open = c.within
		json = c.value.AppendJSON(json)
	}
	if open != nil {
		json = append(json, '}')
	}
	if len(json) == start {
		return append(json, "{}"...)
	}
	json[start] = '{'
	return append(json, '}')
}

// Become is Write for a caller that has written the new event itself, and sets its spans afterwards.
func (d *Draft) Become(json string) {
	if len(json) > d.limit {
		d.w.Fail(tooLarge)
		return
	}
	d.w.AdoptUnlocated(d.event, json)
	d.Begin(d.event)
}
