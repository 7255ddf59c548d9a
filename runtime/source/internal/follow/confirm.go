package follow

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// confirmAll checks each follower, and marks the families in which something has changed.
func (s *survey) confirmAll() {
	for _, family := range slices.Collect(maps.Values(s.families)) {
		for f := range family.members {
			if s.ctx.Err() != nil {
				return
			}
			former := f.Path
			isUntouched := s.confirm(f)
			if !isUntouched {
				family.isDirty = true
				s.promote(f, former)
			}
		}
	}
}

// confirm checks that a follower's content is still in the same file, under whatever name. It reports false if the
// follower's family must be examined.
func (s *survey) confirm(f *follower) (isUntouched bool) {
	at, isSeen := s.matched[f.Identity]
	if !isSeen && f.Missed.IsZero() {
		at, isSeen = s.look(f.Path)
		isSeen = isSeen && at.id == f.Identity
	}
	switch {
	case isSeen && f.where == missing && s.located[at.id] != nil:
		return !f.Missed.IsZero()
	case isSeen && f.Role == positions.Old && at.name != "":
		// A pattern now matches this old generation. Forgetting it lets it be admitted as a new file. If only its inode
		// has been reused, recognise detaches it, and the search for its content goes on.
		s.recognise(f, at)
		if f.where == atPath {
			s.forget(f)
		}
		return false
	case isSeen && f.where == atPath && !f.differsFrom(at) && !f.isStalled:
		return true
	case isSeen:
		s.recognise(f, at)
	case f.file != nil:
		s.confirmOpen(f)
	default:
		s.detach(f)
	}
	return !f.Missed.IsZero()
}

// recognise takes a file that has a follower's inode. It updates the follower if the file still holds its content, and
// otherwise detaches or forgets it.
func (s *survey) recognise(f *follower, at sighting) {
	// Nothing tells an empty file from another one that has been given its inode.
	if f.Size() == 0 && f.file == nil && at.path != f.Path || s.isInDoubt(f, at) {
		s.detach(f)
		return
	}
	judgedSize := f.Size()
	err := s.refresh(f, at)
	// A copy that has grown may now have lines of its own, so its role must be decided again. An old generation stays
	// one when it grows, unless it was empty: then it may be a new file with the same inode.
	hasGrown := at.size != judgedSize || f.Size() != judgedSize
	isOutdated := hasGrown && (f.Role == positions.Copy || f.Role == positions.Old && judgedSize == 0)
	switch {
	case errors.Is(err, content.ErrChanged):
		s.detach(f)
	case isOutdated:
		s.forget(f)
	case err != nil:
		s.place(f, at, f.Print)
		s.noteUnreadable(f, err)
	default:
		f.where = atPath
		s.rehome(f, at)
	}
}

// isInDoubt reports whether a rotated file seems to have grown, but may be a later generation that has the inode and
// the header of an earlier one. The search by content then decides, which prefers the oldest file that fits.
func (s *survey) isInDoubt(f *follower, at sighting) bool {
	if f.file != nil || f.isLive() || at.size <= f.Size() || s.families[f.Home].name == "" {
		return false
	}
	name := rotation.Parse(at.path)
	isGeneration := name.Stamp != "" && name.Live == filepath.Base(f.Home) && filepath.Dir(at.path) == filepath.Dir(f.Path)
	return isGeneration && !name.IsArchive && f.Role == positions.Followed && f.isRenamed()
}

// rehome moves a follower to a family of its own, if its file has been renamed to a name that a pattern matches and
// that is not a rotated name.
func (s *survey) rehome(f *follower, at sighting) {
	if at.name == "" || strings.HasPrefix(at.path, f.Home) || rotation.Parse(at.path).Live != filepath.Base(at.path) {
		return
	}
	s.moveToFamily(f, at.path)
}

// promote gives a file whose name only looks rotated, such as host.1.log, a family of its own. That it has generations
// itself shows that it is a live file.
func (s *survey) promote(f *follower, path string) {
	if path == f.Home || f.where == forgotten || f.Role != positions.Followed {
		return
	}
	if s.hasGenerations(path) && find.Target(f.Name) == path {
		s.moveToFamily(f, path)
		s.families[path].name = f.Name
	}
}

func (s *survey) hasGenerations(path string) bool {
	return len(s.index.In(filepath.Dir(path), path)) > 0 || len(s.index.Below(path)) > 0
}

func (s *survey) moveToFamily(f *follower, home string) {
	delete(s.families[f.Home].members, f)
	f.Home = home
	s.familyAt(home).members[f] = true
	s.families[home].isDirty = true
	s.unsaved[f] = true
}

// confirmOpen is confirm for a file that has lost its name but is still open.
func (s *survey) confirmOpen(f *follower) {
	if f.where == atPath {
		f.where = onlyOpen
		f.changed = time.Now()
	}
	info, err := f.file.Stat()
	if err == nil && (f.isStalled || f.differsFrom(sightingOf(f.Path, info))) {
		err = s.refresh(f, sightingOf(f.Path, info))
	}
	if err != nil {
		s.detach(f)
	}
}
