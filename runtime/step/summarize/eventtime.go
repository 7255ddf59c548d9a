package summarize

import (
	"maps"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// AddAt is Add for a step with event time.
func (f *Folder) AddAt(e *event.Event, when value.Value, by, arguments []value.Value) {
	at, problem := instant.OfEvent(&f.worker.Context, when)
	if problem != "" {
		f.worker.Reject(e, "summarize: "+problem)
		return
	}
	id := digest.Of(&f.worker.Context, by...)
	f.lock.Lock()
	problem = f.fold(f.windowAt(at), e, id, by, arguments)
	if problem == f.summary.outOfMemory {
		problem = f.foldAfterMakingRoom(at, e, id, by, arguments)
	}
	if problem == "" {
		f.observe(e.Origin, at)
	}
	f.lock.Unlock()
	f.account(e, problem)
}

// windowAt gives the open window for a time: its own, or else the one for its late events.
func (f *Folder) windowAt(at int64) *window {
	s := f.summary
	w := f.window
	if w == nil || w.stage != filling || at >= w.End || at < w.End-s.definition.everyMicros() {
		key := windowKey{End: s.definition.endOfWindowAt(at)}
		key.IsLate = s.open[key] == nil && s.timeline.isClosed(key.End)
		w = s.open[key]
		if w == nil {
			w = s.openWindow(key)
			w.opened = s.timeline.looks
		}
		f.window = w
	}
	f.summary.timeline.events++
	w.lastEvent = f.summary.timeline.events
	return w
}

// foldAfterMakingRoom closes the half of the windows that have gone without an event for longest, and folds the event
// again. Further events for those windows will be late, and not lost.
func (f *Folder) foldAfterMakingRoom(at int64, e *event.Event, id digest.Digest, by, arguments []value.Value) (problem string) {
	s := f.summary
	if len(s.open) == 1 {
		return s.outOfMemory
	}
	idlest := slices.SortedFunc(maps.Values(s.open), func(a, b *window) int { return a.lastEvent - b.lastEvent })
	last := idlest[len(idlest)/2-1].lastEvent
	s.close(func(w *window) bool { return w.lastEvent <= last })
	s.component.Warn("windows_closed_early", len(idlest)-len(s.open), "summarize has reached limits.memory, so it closes windows early: their further events are late")
	problem = f.fold(f.windowAt(at), e, id, by, arguments)
	if problem == s.outOfMemory {
		return f.foldAfterMakingRoom(at, e, id, by, arguments)
	}
	return problem
}

// observe notes an event's time for its input. If that input is read strictly in order, the windows that it has passed
// close at once, so that every run gives the same results. Otherwise they close at a later look.
func (f *Folder) observe(origin *event.Origin, at int64) {
	s, tl := f.summary, f.summary.timeline
	if origin != f.origin || f.trackedAt != tl.looks {
		f.origin = origin
		f.trackedAt = tl.looks
		f.track = tl.trackOf(trackKey{origin.Source, origin.Place})
		f.track.order = f.worker.Order()
		f.now = time.Now().UnixMicro()
	}
	t := f.track
	before := t.newest
	tl.observe(t, at, f.now)
	if t.order != event.Strict || t.newest == before {
		return
	}
	if before == never || s.definition.endOfWindowAt(before-tl.lateness) <= t.newest-tl.lateness {
		s.closeThroughHorizon()
	}
}

// closeThroughHorizon closes the windows that every active input has passed by the lateness.
func (s *Summary) closeThroughHorizon() {
	horizon := s.timeline.horizon()
	if horizon == never {
		return
	}
	through := s.definition.endOfWindowAt(horizon) - s.definition.everyMicros()
	hasAdvanced := s.timeline.advance(through)
	if hasAdvanced {
		s.close(func(w *window) bool { return !w.IsLate && w.End <= through })
	}
}

// lookAtEventTime closes the windows that the inputs have passed, and more if no event has come for the lateness.
// Time during which back pressure holds up the input does not count as such a silence.
func (s *Summary) lookAtEventTime() {
	tl := s.timeline
	s.closeThroughHorizon()
	if s.component.IsHeldUp() {
		return
	}
	tl.settle()
	tl.reviseOrders(s.component.Graph.ReadingOrderOf)
	now := time.Now().UnixMicro()
	isQuiet := tl.isLongAgo(tl.lastEvent)
	s.close(func(w *window) bool {
		if w.IsLate {
			return tl.isLongAgo(w.opened)
		}
		// Sparse events of the present moment belong together, however long the pauses between them.
		isPresent := now >= w.End-w.everyMicros() && now < w.End+tl.lateness
		return isQuiet && !isPresent
	})
}
