package summarize

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/flow"
	"github.com/pipec-dev/pipec/runtime/internal/frame"
)

// A section of the journal is the number of events that the windows hold, and then entries, each after its tag.
const (
	// tagHeader has the header as JSON.
	tagHeader = 'H'
	// tagWindow has a window's name, end, whether it is late and closed, and its events. Its groups follow.
	tagWindow = 'W'
	// tagGroup has a group as appendGroup writes it.
	tagGroup = 'G'
	// tagDelivered has the name of a window whose summaries have been delivered.
	tagDelivered = 'D'
	// tagMarks has the places of the records that were counted.
	tagMarks = 'M'
	// tagClosed has which windows event time has closed, and tagTrack how far an input has come.
	tagClosed = 'C'
	tagTrack  = 'T'
)

// sectionSize is where a rewrite begins a new section, so that it needs little memory.
const sectionSize = 256 << 10

type header struct {
	definition
	// Imported names the files of version 1 whose windows are in the journal.
	Imported []string `json:"imported,omitempty"`
}

// checkpoint saves what has changed, and then puts the closed windows in the outbox. It does that even if the disk is full,
// since their delivery is what makes room.
func (s *Summary) checkpoint() (err error) {
	var changes []byte
	var ready, done []*window
	var holdsNothing bool
	s.exclusively(func() {
		done = s.takeDelivered()
		holdsNothing = s.heldEvents() == 0
		s.isDurable = s.isDurable || !holdsNothing
		if s.isDurable && s.journal.NeedsRewrite() {
			err = s.journal.Rewrite(s.addEverything)
		} else if s.isDurable {
			changes = s.appendChanges(done)
		}
		ready = s.takeClosing()
	})
	if changes != nil {
		err = s.journal.Append(changes)
	}
	if err != nil && holdsNothing {
		err = s.journal.Remove()
	}
	for _, w := range ready {
		w.provenance = s.provenanceOf(w, err == nil)
		s.outbox.put(w)
	}
	if err != nil {
		return err
	}
	for _, w := range done {
		s.component.State.Forget(w.provenance.Input)
	}
	return s.removeImported()
}

// provenanceOf gives a window's summaries an identity, by which later steps recognise them if they are sent again after a kill.
func (s *Summary) provenanceOf(w *window, isSaved bool) flow.Provenance {
	from := flow.Provenance{Resumes: w.events.Load() > 0}
	if from.Resumes && isSaved && !w.isRereadable.Load() {
		from.IsOnDisk = true
		from.Input = s.component.State.Input("window " + w.name)
	}
	return from
}

func (s *Summary) removeImported() (err error) {
	for _, name := range s.imported {
		removeErr := os.Remove(filepath.Join(filepath.Dir(s.journal.Path), name))
		if !os.IsNotExist(removeErr) {
			err = errors.Join(err, removeErr)
		}
	}
	if err == nil {
		s.imported = nil
	}
	return err
}

func (s *Summary) takeDelivered() (done []*window) {
	s.closed = slices.DeleteFunc(s.closed, func(w *window) bool {
		isDelivered := w.isDelivered.Load()
		if isDelivered {
			done = append(done, w)
		}
		return isDelivered
	})
	return done
}

func (s *Summary) takeClosing() (ready []*window) {
	for _, w := range s.closed {
		if w.stage == closing {
			w.stage = leaving
			ready = append(ready, w)
		}
	}
	return ready
}

// windows gives all windows that are not yet delivered: the closed ones in their order, and then the open ones.
func (s *Summary) windows() []*window {
	return slices.AppendSeq(slices.Clone(s.closed), maps.Values(s.open))
}

func (s *Summary) heldEvents() (events int64) {
	for _, w := range s.windows() {
		events += w.events.Load()
	}
	return events
}

func (s *Summary) beginSection() []byte { return binary.AppendUvarint(nil, uint64(s.heldEvents())) }

// appendChanges gives a section with all that has changed since the last checkpoint, or nil if nothing has.
func (s *Summary) appendChanges(done []*window) []byte {
	section := s.beginSection()
	empty := len(section)
	for _, w := range done {
		section = frame.AppendText(append(section, tagDelivered), w.name)
	}
	for _, w := range s.windows() {
		changed := w.takeUnsaved()
		if len(changed) > 0 || w.stage == closing && w.events.Load() > 0 {
			section = w.appendEntry(section)
		}
		for _, g := range changed {
			section = w.appendGroupEntry(section, g, false)
		}
	}
	for _, f := range s.folders {
		if !f.marker.IsEmpty() {
			section = f.marker.Append(append(section, tagMarks))
			s.ledger.Add(f.marker.Take())
		}
	}
	section = s.timeline.appendEntries(section, false)
	if len(section) == empty {
		return nil
	}
	return section
}

// addEverything gives add the sections of a new journal, which has the whole state.
func (s *Summary) addEverything(add func(section []byte)) {
	opening := s.beginSection()
	for _, f := range s.folders {
		s.ledger.Add(f.marker.Take())
	}
	described, _ := json.Marshal(header{*s.definition, s.imported}) // it always encodes
	section := frame.AppendText(append(slices.Clone(opening), tagHeader), string(described))
	section = s.ledger.Append(append(section, tagMarks))
	add(s.timeline.appendEntries(section, true))
	for _, w := range s.windows() {
		w.takeUnsaved()
		start := w.appendEntry(slices.Clone(opening))
		section = append(section[:0], start...)
		for g := range w.durableGroups() {
			section = w.appendGroupEntry(section, g, true)
			if len(section) >= sectionSize {
				add(section)
				section = append(section[:0], start...)
			}
		}
		if len(section) > len(start) {
			add(section)
		}
	}
}

func appendFlag(section []byte, isSet bool) []byte {
	if isSet {
		return append(section, 1)
	}
	return append(section, 0)
}

func (w *window) appendEntry(section []byte) []byte {
	section = frame.AppendText(append(section, tagWindow), w.name)
	section = binary.AppendVarint(section, w.End)
	section = appendFlag(section, w.IsLate)
	section = appendFlag(section, w.stage != filling)
	return binary.AppendUvarint(section, uint64(w.events.Load()))
}

// appendGroupEntry ends the group with a line end, since its length is not known in advance.
func (w *window) appendGroupEntry(section []byte, g *group, whole bool) []byte {
	return w.appendGroup(append(section, tagGroup), g, whole)
}

// appendGroup writes [rank, by, count, state, count, state, ...]. Unless whole, a set's state has only
// its new members.
func (w *window) appendGroup(dst []byte, g *group, whole bool) []byte {
	dst = strconv.AppendInt(append(dst, '['), g.rank, 10)
	dst = append(dst, ',')
	dst = append(dst, g.by...)
	for i := range g.durable {
		cl := &g.durable[i]
		dst = append(dst, ',')
		dst = strconv.AppendInt(dst, cl.count, 10)
		dst = append(dst, ',')
		switch kept := cl.copies; {
		case kept == nil:
			dst = cl.appendSum(dst)
		case !w.Aggregates[i].Func.keepsSet():
			dst = append(dst, kept.json...)
		default:
			if whole {
				kept.saved = 0
			}
			dst = appendList(dst, cl.json()[kept.saved:])
			kept.saved = len(kept.json)
		}
	}
	return append(dst, "]\n"...)
}

// appendEntries appends the whole timeline, or if whole is false, what has changed. A nil timeline appends nothing.
func (tl *timeline) appendEntries(section []byte, whole bool) []byte {
	if tl == nil {
		return section
	}
	if whole || tl.isUnsaved {
		tl.isUnsaved = false
		section = binary.AppendVarint(append(section, tagClosed), tl.closedThrough)
		section = binary.AppendUvarint(section, uint64(len(tl.closedAhead)))
		for end := range tl.closedAhead {
			section = binary.AppendVarint(section, end)
		}
	}
	for key, t := range tl.tracks {
		if whole || t.isUnsaved {
			t.isUnsaved = false
			section = frame.AppendText(append(section, tagTrack), key.source)
			section = frame.AppendText(section, key.place)
			section = binary.AppendVarint(section, t.newest)
			section = binary.AppendVarint(section, t.leap)
			section = binary.AppendUvarint(section, uint64(t.order))
		}
	}
	return section
}
