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

// confirm checks that a follower's content is still in the same file, under whatever name.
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
		// It is judged anew, unless its inode has only been reused, and its content is elsewhere.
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

// recognise places a follower in a file that has its inode, if that still holds its content.
func (s *survey) recognise(f *follower, at sighting) {
	// Nothing tells an empty file from another one that has been given its inode.
	if f.Size() == 0 && f.file == nil && at.path != f.Path || s.isInDoubt(f, at) {
		s.detach(f)
		return
	}
	judgedSize := f.Size()
	err := s.refresh(f, at)
	// A verdict holds only for the content that it was made on. An old generation may grow, but an empty one
	// cannot be told from a new file with its inode.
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

// rehome moves a follower to another family, if it has been renamed to a matching name that is no rotation.
func (s *survey) rehome(f *follower, at sighting) {
	if at.name == "" || strings.HasPrefix(at.path, f.Home) || rotation.Parse(at.path).Live != filepath.Base(at.path) {
		return
	}
	s.moveToFamily(f, at.path)
}

// promote makes a live file of one whose name only looks rotated, such as host.1.log, once it has generations itself.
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
