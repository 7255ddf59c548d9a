package follow

import (
	"log/slog"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
)

const (
	// missesBeforeLoss allows for a search that ran in the middle of a rotation.
	missesBeforeLoss = 3
	// descriptionGrace is how long a deleted file stays open while its Subject is not known.
	descriptionGrace = 10 * time.Second
	// forgetAfter is how long a file that is missing after a start keeps its place, as on a volume that is
	// not mounted yet.
	forgetAfter = 7 * 24 * time.Hour
)

// retire closes a follower's file, or forgets the follower, once it is no longer needed.
func (w *watcher) retire(f *follower) {
	if f.where == missing {
		w.retireMissing(f)
		return
	}
	quiet := time.Since(f.changed)
	if f.where == onlyOpen && f.isUndescribed && !f.isInTurn && quiet > descriptionGrace {
		// Its subject may never be known, and the open file keeps its room on the disk. Without a copy, it counts as lost.
		w.detach(f)
		return
	}
	if f.file == nil || f.isInTurn || f.hasBacklog() {
		return
	}
	switch {
	case f.where == onlyOpen:
		if quiet > rotationGrace && !f.isOpenEnded && f.undelivered == 0 {
			// A copy may remain, which must be found so that it never passes for a new generation.
			f.isSpent = true
			w.detach(f)
		}
	case w.isCrowded && (!f.hasGrown || quiet > rotationGrace), !f.isLive() && quiet > lately:
		w.closeKept(f)
	}
}

func (w *watcher) retireMissing(f *follower) {
	switch {
	case !f.Missed.IsZero():
		if time.Since(f.Missed) > forgetAfter {
			w.forget(f)
		}
	case f.misses < missesBeforeLoss || f.isInTurn:
	case f.isOpenEnded:
		w.startTurn(f, turn{isLast: true})
	case f.undelivered == 0:
		w.reportLoss(f)
		if f.wasFound || f.isOverwritten || f.Role != positions.Followed {
			w.forget(f)
			return
		}
		f.Missed = time.Now()
		w.unsaved[f] = true
		w.release(f)
	}
}

// reportLoss tells of content that is gone, unless nothing suggests that it had more than was read.
func (w *watcher) reportLoss(f *follower) {
	switch {
	case f.Role != positions.Followed || f.isIgnored:
	case !f.IsPacked() && f.taken < f.Size():
		w.lose(f.Name, "a file was deleted or truncated before it was read to its end", f.Size()-f.taken)
	case f.hasBacklog():
		w.lose(f.Name, "a packed file was deleted or truncated before it was read to its end", 0)
	case f.isOvertaken:
		w.lose(f.Name, "a rotated file cannot be found, so any lines that it got after it was last read are lost", 0)
	}
}

// lose counts a file, and its unread bytes if their number is known.
func (w *watcher) lose(name, message string, bytes int64) {
	w.host.Lost("files", 1, message, slog.String("path", name))
	if bytes > 0 {
		w.host.Lost("bytes", int(bytes), message, slog.String("path", name))
	}
}
