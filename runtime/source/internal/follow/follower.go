package follow

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
)

// whereabouts says how a follower's content can be reached.
type whereabouts uint8

const (
	// missing content has no known file.
	missing whereabouts = iota
	// atPath content is in the file at the record's Path.
	atPath
	// onlyOpen content is in a file that is kept open, but is deleted or has moved out of sight.
	onlyOpen
	// forgotten content has no record any more.
	forgotten
)

// follower is one content, which only ever grows, and the file that now holds it.
type follower struct {
	positions.Record
	// input and subject are nil unless the Role is Followed.
	input   *event.Input
	subject Subject
	// isDurable says that the follower's record is saved with a Print that is not empty. Only then is it read, so that
	// a restart knows the content under the same ID.
	isDurable bool

	where whereabouts
	// file is nil unless it is kept open.
	file *os.File
	// modified is the file's own time when the Print was taken. changed is when it last grew or was renamed.
	modified, changed time.Time
	// wasFound says that its file has been seen since the program started, and hasGrown that it has been seen to grow.
	wasFound, hasGrown bool
	// misses counts the searches in a row that have not found it.
	misses int
	// isOverwritten says that it is missing because its file now holds something else.
	isOverwritten bool
	// isOvertaken says that it went missing as the live file, and later generations have been found. So it was rotated,
	// and may have got more lines first.
	isOvertaken bool
	// isSpent says that it was read to its end after its file was deleted, so that it cannot have got longer.
	isSpent bool

	progress
}

// family is a live file with its generations and their copies.
type family struct {
	members map[*follower]bool
	// name is the path by which a pattern matches the live file, or "" if none has.
	name string
	// isDirty asks the next scan to look for new generations.
	isDirty bool
}

func (w *watcher) familyAt(home string) *family {
	if w.families[home] == nil {
		w.families[home] = &family{members: map[*follower]bool{}}
	}
	return w.families[home]
}

// add makes a follower, whose content is missing until it is placed.
func (w *watcher) add(record positions.Record) *follower {
	f := &follower{Record: record}
	f.header = string(f.Preamble)
	f.taken = f.Offset
	f.readSize = f.Offset
	if f.IsPacked() {
		f.readSize = f.WholeAt
	}
	if f.Role == positions.Followed {
		f.input = w.host.State.Input(f.ID)
		f.subject = w.SubjectOf(f.Name)
	}
	w.familyAt(f.Home).members[f] = true
	w.unsaved[f] = true
	return f
}

// forget drops a follower. The next save removes its record.
func (w *watcher) forget(f *follower) {
	w.detach(f)
	f.where = forgotten
	w.release(f)
	delete(w.families[f.Home].members, f)
	delete(w.unsaved, f)
	w.removed = append(w.removed, f)
}

// sighting is a file as a scan has seen it.
type sighting struct {
	// path is behind any link. name is the path that a pattern has matched, or "".
	path, name string
	id         content.Identity
	size       int64
	modified   time.Time
}

func sightingOf(path string, info fs.FileInfo) sighting {
	return sighting{path: path, id: content.Identify(info), size: info.Size(), modified: info.ModTime()}
}

// place records that a follower's content is in a file, of which a Print has just been taken.
func (w *watcher) place(f *follower, at sighting, print content.Print) {
	if !f.wasFound && at.modified.Before(time.Now()) {
		f.changed = at.modified
	} else {
		f.changed = time.Now()
	}
	if print.IsPacked() != f.IsPacked() {
		f.readSize = 0
	}
	if at.path != f.Path || at.id != f.Identity || print != f.Print || !f.Missed.IsZero() {
		w.unsaved[f] = true
	}
	if f.where == missing {
		f.where = atPath
		w.countFollowed(f, 1)
	}
	f.Path = at.path
	f.Identity = at.id
	f.Print = print
	f.Missed = time.Time{}
	f.modified = at.modified
	f.wasFound = true
	f.misses = 0
	f.isOverwritten = false
	f.isOvertaken = false
	f.isStalled = false
	w.located[at.id] = f
}

// detach records that a follower's content is no longer in its file, and is missing.
func (w *watcher) detach(f *follower) {
	if f.where != atPath && f.where != onlyOpen {
		return
	}
	w.closeKept(f)
	delete(w.located, f.Identity)
	w.countFollowed(f, -1)
	f.where = missing
}

func (w *watcher) countFollowed(f *follower, change int) {
	if f.Role == positions.Followed {
		w.followed[f.Name] += change
	}
	if w.followed[f.Name] == 0 {
		delete(w.followed, f.Name)
	}
}

// refresh takes a new Print of a follower's file. It gives content.ErrChanged if the content is not there.
func (w *watcher) refresh(f *follower, at sighting) error {
	file := f.file
	if file == nil {
		opened, err := content.Open(at.path, at.id)
		if err != nil {
			return err
		}
		file = opened
		defer w.keepOrClose(f, file)
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	print, err := content.Take(file, info.Size())
	if err == nil {
		// The old Print is checked after the new one is taken. In the other order, a truncation in between would go unnoticed.
		err = f.Stored().Check(file)
	}
	if err != nil {
		f.isOverwritten = errors.Is(err, content.ErrChanged)
		return err
	}
	f.hasGrown = f.hasGrown || f.wasFound && print.Size() > f.Size()
	w.place(f, sightingOf(at.path, info), print)
	return nil
}

// keepOrClose keeps a followed file open if there is room, so that it can be polled, and read even once deleted.
func (w *watcher) keepOrClose(f *follower, file *os.File) {
	isWanted := f.where == atPath && f.Role == positions.Followed && (f.hasBacklog() || time.Since(f.changed) < lately || f.isLive())
	if isWanted && len(w.kept) < w.maxKept {
		f.file = file
		w.kept[f] = true
		return
	}
	w.isCrowded = w.isCrowded || isWanted && f.hasGrown
	_ = file.Close() // it was only read
}

func (w *watcher) closeKept(f *follower) {
	if f.file != nil {
		_ = f.file.Close() // it was only read, and a turn that still uses it is tried again
		f.file = nil
		delete(w.kept, f)
	}
}

// isLive reports whether the content was last seen under the name that its writer opens.
func (f *follower) isLive() bool { return f.Path == f.Home }

// differsFrom reports whether a file has been touched since the Print was taken.
func (f *follower) differsFrom(at sighting) bool {
	return at.path != f.Path || at.size != f.Size() || !at.modified.Equal(f.modified)
}
