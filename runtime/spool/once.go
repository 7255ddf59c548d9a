package spool

import (
	"encoding/binary"
	"path/filepath"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
	"github.com/pipec-dev/pipec/runtime/state"
)

// once keeps a record out of the buffer when its source sends it again after a kill. Steps behind the buffer
// know events by their frame, and would count both copies.
//
// Each section of its journal is written before its frame, and has the place at which that will end. It counts
// only if the frame got there.
type once struct {
	journal *state.Journal
	ledger  *state.Ledger
	marker  *state.Marker
}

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
		if end == (segment.Place{}) || exists && size >= end.Offset || !exists && end.Segment < s.delivered.Segment {
			o.ledger.Load(&section)
		}
		return !section.IsDamaged
	})
	if err != nil || !hasSections {
		return err
	}
	// A section whose frame is missing must be gone before its segment is.
	if err := o.rewrite(); err != nil {
		return o.journal.Remove()
	}
	return nil
}

func appendPlace(section []byte, at segment.Place) []byte {
	return binary.AppendVarint(binary.AppendVarint(section, at.Segment), at.Offset)
}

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

// around notes the events of a frame that will end at a place, and writes it.
func (o *once) around(events []event.Event, end segment.Place, write func() error) error {
	var marks state.Marks
	for i := 0; o != nil && i < len(events); i++ {
		marks.Add(&events[i])
	}
	if marks.IsEmpty() {
		return write()
	}
	if o.journal.NeedsRewrite() {
		if err := o.rewrite(); err != nil {
			return err
		}
	}
	err := o.journal.AppendIf(marks.Append(appendPlace(nil, end)), write)
	if err == nil {
		o.ledger.Add(marks)
	}
	return err
}
