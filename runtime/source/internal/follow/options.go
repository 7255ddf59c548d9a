package follow

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
)

// Options say which files to follow, and what they are.
type Options struct {
	Patterns []string
	// Exclude takes matches away from the Patterns.
	Exclude find.Exclusions
	// Period is the time between two searches for files.
	Period time.Duration
	// StartsAtEnd passes over what the files hold at the very first start.
	StartsAtEnd bool
	// SubjectOf is called for each generation of a file, with the followed path, as soon as the generation is known.
	SubjectOf func(path string) Subject
	// AreSubjectsCurrent may be nil. It reports whether the driver's knowledge of the files is up to date. If so, what
	// an unwanted file holds is never sent. If not, it is sent should the file become wanted later.
	AreSubjectsCurrent func() bool
}

// Subject is what a driver knows about a file. That may change while the file is read.
type Subject interface {
	// Origin describes the file's next records. It must give the same pointer for as long as nothing changes. A nil
	// origin means that the file is not to be read now. While isKnown is false, the file waits.
	Origin() (origin *event.Origin, isKnown bool)
}

// describe gives the origin for a follower's next turn, or nil if it cannot have one now.
func (w *watcher) describe(f *follower) *event.Origin {
	origin, isKnown := f.subject.Origin()
	f.isUndescribed = !isKnown
	if !isKnown {
		w.waiting[f] = true
		return nil
	}
	f.origin = origin
	if origin == nil || w.Exclude.Match(f.Name) {
		f.isIgnored = true
		w.setUnbegun(f, false)
		w.closeKept(f)
		w.release(f)
		return nil
	}
	return origin
}

// reconsider gives an ignored file another chance if its description has changed.
func (w *watcher) reconsider(f *follower) {
	if !f.isIgnored {
		return
	}
	origin, isKnown := f.subject.Origin()
	f.isIgnored = !isKnown || origin == f.origin
	if isKnown && origin == nil && w.AreSubjectsCurrent != nil && w.AreSubjectsCurrent() {
		w.passOverUnwanted(f)
	}
}
