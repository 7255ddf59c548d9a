package spool

import (
	"encoding/binary"
	"path/filepath"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
	"github.com/pipec-dev/pipec/runtime/state"
)

// once keeps a record out of the buffer when its source sends it again after a kill. A stateful step behind the buffer
// recognises a repeat only by its position in the buffer, so it would count two copies twice.
//
// A ledger holds the source positions of the records that the buffer has taken, and a journal keeps the ledger on disk.
// Each journal section is written just before its frame, and stores where that frame will end. At the next start, a
// section is loaded only if its segment has reached that size.
type once struct {
	journal *state.Journal
	ledger  *state.Ledger
	marker  *state.Marker
}

// loadOnce reads the journal. sizes has the size of each file of the buffer.
func (s *spool) loadOnce(sizes map[string]int64) error {
	o := &once{journal: state.NewJournal(filepath.Join(s.dir, "records"+state.LedgerEnding), "ledger", 1), ledger: s.host.State.NewLedger()}
	o.marker = o.ledger.NewMarker()
	s.once = o
	hasSections := false
	err := o.journal.Read(s.host.Component, func(content []byte) bool {
		hasSections = true
		section := frame.Reader{Rest: content}
		end := segment.Place{Segment: section.Signed(), Offset: section.Signed()}
		size, exists := sizes[segment.Name(end.Segment)]
		isSnapshot := end == segment.Place{} // written by rewrite
		isOnDisk := exists && size >= end.Offset
		wasDelivered := !exists && end.Segment < s.delivered.Segment
		if isSnapshot || isOnDisk || wasDelivered {
			o.ledger.Load(&section)
		}
		return !section.IsDamaged
	})
	if err != nil || !hasSections {
		return err
	}
	// Drop the sections that were not loaded. Once their segment is deleted, they would look delivered. If there is
	// no room to rewrite the journal, it is removed, which can only lead to repeats.
	err = o.rewrite()
	if err != nil {
		return o.journal.Remove()
	}
	return nil
}

func appendPlace(section []byte, at segment.Place) []byte {
	return binary.AppendVarint(binary.AppendVarint(section, at.Segment), at.Offset)
}

// rewrite replaces the journal with one section that has the whole ledger.
func (o *once) rewrite() error {
	return o.journal.Rewrite(func(add func([]byte)) { add(o.ledger.Append(appendPlace(nil, segment.Place{}))) })
}

// withoutReplays gives the events that the buffer has not had before.
func (o *once) withoutReplays(events []event.Event) []event.Event {
	if o == nil {
		return events
	}
	fresh := make([]event.Event, 0, len(events))
	for i := range events {
		isReplay := o.marker.IsReplay(&events[i])
		if !isReplay {
			fresh = append(fresh, events[i])
		}
	}
	return fresh
}

// around calls write, which must append the frame of events so that it ends at end. It journals the events first, and
// adds them to the ledger if write succeeds. On a nil once it only calls write.
func (o *once) around(events []event.Event, end segment.Place, write func() error) error {
	var marks state.Marks
	for i := 0; o != nil && i < len(events); i++ {
		marks.Add(&events[i])
	}
	if marks.IsEmpty() {
		return write()
	}
	if o.journal.NeedsRewrite() {
		err := o.rewrite()
		if err != nil {
			return err
		}
	}
	err := o.journal.AppendIf(marks.Append(appendPlace(nil, end)), write)
	if err == nil {
		o.ledger.Add(marks)
	}
	return err
}
