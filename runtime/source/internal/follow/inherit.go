package follow

import (
	"cmp"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
)

// A file that starts with a hole goes on with the stream of the generation before it, so it inherits that one's
// header and byte-order mark.

// mayInherit reports whether a file is unread, and starts with a hole or may yet do so.
func (f *follower) mayInherit() bool {
	return f.reading == nil && f.Offset == 0 && (f.Size() == 0 || f.Opening == content.Hole)
}

// notePrevious records the generation from which f inherits. If neither file is new and before is fully read, nothing
// changes: f may have inherited from a generation in between, which has been deleted since.
func (e *examination) notePrevious(f, before *follower) {
	if before == nil || !f.mayInherit() || !e.admitted[f] && !e.admitted[before] && !before.hasBacklog() {
		return
	}
	f.previous = before
	for other := range e.members {
		isUncopied := other.where == missing && other.isOverwritten && other.Identity == f.Identity
		if isUncopied && !e.admitted[before] && before.where != missing {
			f.previous = other
		}
	}
	f.Inherited = f.previous.legacy()
	e.unsaved[f] = true
}

// legacy gives the header and the byte-order mark that the next generation would inherit, as far as f has been read.
func (f *follower) legacy() positions.Legacy {
	if f.mayInherit() {
		return f.Inherited
	}
	legacy := positions.Legacy{Preamble: []byte(f.header), Opening: f.Opening}
	if f.Opening == content.Hole {
		legacy.Opening = f.Inherited.Opening
	}
	return legacy
}

// startPosition settles what a follower inherits, and gives the place where its reading begins.
func (w *watcher) startPosition(f *follower) driver.Position {
	if f.Opening != content.Hole {
		f.Inherited = positions.Legacy{}
	} else if f.mayInherit() {
		if f.previous != nil {
			f.Inherited = f.previous.legacy()
			w.unsaved[f] = true
		}
		f.header = cmp.Or(string(f.Inherited.Preamble), format.StartIsLost)
	}
	f.previous = nil
	return driver.Position{Offset: f.Offset, Line: max(f.Line, 1), Preamble: f.header}
}
