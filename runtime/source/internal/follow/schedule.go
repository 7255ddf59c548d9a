package follow

import (
	"errors"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// progress is the watcher's view of how far a follower is read.
type progress struct {
	lane *lane
	// reading is created by the watcher for the first turn. From then on only the lane may use its fields.
	reading *reading
	// origin is what the subject last gave.
	origin *event.Origin
	// due, if not zero, is when the stream wants a turn to send a record that it holds back.
	due time.Time
	// after is the generation whose backlog must be read before this one's. next is the generation that waits for this
	// one.
	after, next *follower
	// loan is nil unless the generation before has been offered the start of this one's text.
	loan *loan
	// previous is the generation whose header and encoding a file that starts with a hole inherits. It is nil after the
	// first turn.
	previous *follower
	// header is the format's preamble at the end of what has been read.
	header string
	// readSize is the size of the file at the last turn that succeeded. taken is how much text has been read.
	readSize, taken int64
	// packing counts how often the content has moved to a file that is packed in another way. File sizes from a turn
	// with an older count are of the former file, and are ignored.
	packing int
	// undelivered counts the turns that are queued, running, or waiting for the delivery of their events.
	undelivered int
	isInTurn    bool
	// isOpenEnded says that a record or an archive has been read in part.
	isOpenEnded bool
	// isStalled says that a turn has failed, so that the next waits for a scan.
	isStalled bool
	// isUnreadable says that the last attempt failed for a reason that may last, so that others do not wait for it.
	isUnreadable bool
	// isIgnored says that the driver does not want the file, or that routing discards it.
	isIgnored bool
	// isUndescribed says that it waits for its subject to be known.
	isUndescribed bool
	// isUnbegun says that it is counted in watcher.unbegun. hasBegun says that a turn has started to read it.
	isUnbegun, hasBegun bool
}

func (f *follower) hasBacklog() bool {
	return f.Role == positions.Followed && !f.isIgnored && f.readSize < f.Size()
}

// hasEnded reports whether a file has been quiet for so long that no more is expected: after it was rotated
// away, or while it is an archive without its end.
func (f *follower) hasEnded() bool {
	quiet := time.Since(f.changed)
	if f.IsPacked() && rotation.Parse(f.Path).IsArchive {
		return quiet > lately && f.isOpenEnded
	}
	isRotated := f.where == onlyOpen || !f.isLive() && f.isRenamed()
	return quiet > rotationGrace && isRotated
}

// isRenamed reports whether the file has been moved from its followed name. A file that is written under a name that
// only looks rotated has not.
func (f *follower) isRenamed() bool {
	return rotation.Unpacked(f.Path) != rotation.Unpacked(f.Name) && f.Path != find.Target(f.Name)
}

// schedule gives a follower a turn, if it needs one and may have it.
func (w *watcher) schedule(f *follower) {
	isReachable := f.where == atPath || f.where == onlyOpen
	w.setUnbegun(f, isReachable && !f.hasBegun && f.hasBacklog())
	if !isReachable || f.isInTurn || f.isStalled || f.isIgnored || !f.isDurable || f.after != nil && f.after.holdsUpNext() {
		return
	}
	needsTurn := f.hasBacklog() || f.isOpenEnded && f.hasEnded() || f.isDue()
	if !needsTurn {
		return
	}
	isDue := f.isDue()
	if isDue && f.hasLeftItsPath() {
		// The rest of the waiting record may be in the next generation, which only a scan can find.
		f.isStalled = true
		w.wantsScan = true
		return
	}
	origin := w.describe(f)
	if origin != nil {
		w.startTurn(f, turn{
			origin: origin, path: f.Path, id: f.Identity, file: f.file, print: f.Print,
			sequel: sequelOf(f), isDue: isDue, isLast: f.hasEnded(),
		})
	}
}

func (f *follower) isDue() bool { return !f.due.IsZero() && !time.Now().Before(f.due) }

// holdsLastRecord reports whether the stream still holds back this generation's last record, although the writer has
// gone on to the next generation.
func (f *follower) holdsLastRecord() bool {
	return !f.due.IsZero() && !f.isUnreadable && !f.isIgnored && f.writerHasMovedOn()
}

// writerHasMovedOn reports whether there is a next generation, and that was written to no earlier than this one.
func (f *follower) writerHasMovedOn() bool {
	return f.next != nil && !f.modified.After(f.next.modified)
}

// holdsUpNext reports whether the next generation has to wait for this one.
func (f *follower) holdsUpNext() bool {
	if f.where == missing {
		return f.Missed.IsZero() && f.misses < missesBeforeLoss && f.hasBacklog()
	}
	return f.where != forgotten && (f.hasBacklog() && !f.isUnreadable || f.holdsLastRecord() || f.after != nil && f.after.holdsUpNext())
}

func (w *watcher) setUnbegun(f *follower, isUnbegun bool) {
	if isUnbegun && !f.isUnbegun {
		w.unbegun++
	} else if !isUnbegun && f.isUnbegun {
		w.unbegun--
	}
	f.isUnbegun = isUnbegun
}

func (w *watcher) startTurn(f *follower, t turn) {
	if f.reading == nil {
		start := w.startPosition(f)
		f.reading = &reading{input: f.input, start: start, encoding: f.Inherited.Opening.Encoding(), taken: f.Offset}
	}
	if f.lane == nil {
		f.lane = w.nextLane()
	}
	t.follower = f
	t.reading = f.reading
	t.packing = f.packing
	t.sendFrom = f.SendFrom
	t.loan = f.loan
	f.isInTurn = true
	f.undelivered++
	w.updateOrder()
	f.lane.turns.put(t)
}

func (w *watcher) nextLane() *lane {
	w.assigned++
	return w.lanes[w.assigned%len(w.lanes)]
}

// outcome is what a lane tells of a turn.
type outcome struct {
	err                    error
	size, taken            int64
	isOpenEnded, isIgnored bool
	header                 string
	due                    time.Time
}

func (w *watcher) noteBegun(f *follower) {
	f.hasBegun = true
	w.setUnbegun(f, false)
}

func (w *watcher) noteOutcome(f *follower, t turn, result outcome) {
	f.isInTurn = false
	f.taken = result.taken
	f.header = result.header
	f.isOpenEnded = result.isOpenEnded
	f.isIgnored = result.isIgnored
	f.due = result.due
	if !f.due.IsZero() {
		w.waiting[f] = true
	}
	isElsewhere := t.id != f.Identity || t.path != f.Path || t.file != f.file
	switch {
	case result.isIgnored:
		w.release(f)
	case result.err == nil:
		if t.id == f.Identity && t.packing == f.packing {
			f.readSize = result.size
		}
		f.isUnreadable = false
		f.after = nil
		if !f.holdsLastRecord() {
			w.release(f)
		}
	case isElsewhere: // the next turn is at the new place
	case errors.Is(result.err, content.ErrChanged) || errors.Is(result.err, os.ErrClosed):
		f.isStalled = true
		w.wantsScan = true
	default:
		w.noteUnreadable(f, result.err)
	}
	if f.isIgnored {
		w.closeKept(f)
	}
	w.schedule(f)
}

func (w *watcher) noteUnreadable(f *follower, err error) {
	f.isStalled = true
	f.isUnreadable = true
	w.complain(f.Path, err)
	w.noteBegun(f)
	w.release(f)
}

// release lets the next generation go ahead.
func (w *watcher) release(f *follower) {
	if f.where == forgotten {
		w.setUnbegun(f, false)
	}
	next := f.next
	f.next = nil
	if next != nil && next.after == f {
		next.after = f.after
		w.schedule(next)
		if !next.hasBacklog() && next.after == nil {
			w.release(next)
		}
	}
}

func (w *watcher) noteDelivered(f *follower, at driver.Position) {
	f.Offset = at.Offset
	f.Line = at.Line
	f.Preamble = []byte(at.Preamble)
	w.unsaved[f] = true
}

// noteSettled is called when all events of a turn are delivered. wholeAt is the size of a packed file that the turn
// read to its end, or 0.
func (w *watcher) noteSettled(f *follower, t turn, wholeAt int64) {
	f.undelivered--
	if wholeAt > 0 && t.packing == f.packing {
		f.WholeAt = wholeAt
		w.unsaved[f] = true
	}
}

// pollsPerPeriod is about how many of the files that have not been seen to grow are looked at in one poll. With more,
// they take turns.
const pollsPerPeriod = 512

// poll looks for growth in the open files that have changed lately.
func (w *watcher) poll() {
	w.polls++
	rounds := uint64(len(w.kept)/pollsPerPeriod + 1)
	for f := range w.kept {
		isItsRound := (f.Inode+uint64(w.polls))%rounds == 0
		if (f.hasGrown || isItsRound) && time.Since(f.changed) < lately {
			w.pollOne(f)
		}
	}
	waiting := w.waiting
	w.waiting = map[*follower]bool{}
	for f := range waiting {
		w.revisit(f)
	}
}

// revisit gives a waiting follower its turn, if the wait is over.
func (w *watcher) revisit(f *follower) {
	if f.where == forgotten || f.isIgnored {
		return
	}
	if !f.due.IsZero() {
		w.waiting[f] = true
	}
	if f.isDue() && !f.isInTurn && !f.isStalled && f.where != missing {
		// The rest of the record may have been written since the last look, if the file is not polled.
		w.families[f.Home].isDirty = true
		err := w.refresh(f, sighting{path: f.Path, id: f.Identity})
		if err != nil {
			f.isStalled = true
			w.wantsScan = true
		}
	}
	w.schedule(f)
}

func (w *watcher) pollOne(f *follower) {
	wasEmpty := f.Size() == 0
	info, err := f.file.Stat()
	if err == nil && f.differsFrom(sightingOf(f.Path, info)) {
		w.families[f.Home].isDirty = true
		err = w.refresh(f, sightingOf(f.Path, info))
	}
	// An empty file shows no sign of a copytruncate, so only a scan can tell whether a generation comes first.
	if err != nil || wasEmpty && f.Size() > 0 {
		w.wantsScan = true
		return
	}
	w.schedule(f)
}
