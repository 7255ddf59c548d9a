package follow

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// examination is the part of a scan that deals with one family. It finds the members that have moved, and then decides
// what each of the remaining files is: a copy, an old generation, or a file to read.
type examination struct {
	*survey
	*family
	home string
	// hasRotated says that the content of the live file has left it.
	hasRotated bool
	// distant has the paths in and below the parent folder to which an empty file has been moved.
	distant []string
	// deferred has the files that cannot be judged yet.
	deferred map[content.Identity]bool
	// admitted has the members that are new.
	admitted map[*follower]bool
}

// candidate is a file that may hold a member's content, or be a new member.
type candidate struct {
	sighting
	parsed rotation.Name
	print  content.Print
}

func (s *survey) examine(home string) {
	e := &examination{survey: s, family: s.families[home], home: home, deferred: map[content.Identity]bool{}, admitted: map[*follower]bool{}}
	e.isDirty = false
	err := e.relocateAll()
	if err == nil {
		err = e.admitAll()
	}
	e.chain()
	if err != nil {
		// A rotation is under way, or descriptors are short. What is not decided yet is left to the next scan.
		e.isDirty = true
		e.wantsScan = true
	}
}

// candidates gives the files at some paths that are unknown, or only known as copies, oldest first.
func (e *examination) candidates(known []sighting, paths []string) ([]candidate, error) {
	sightings := slices.Clone(known)
	listed := map[string]bool{}
	for _, at := range known {
		listed[at.path] = true
	}
	for _, path := range paths {
		if e.ctx.Err() != nil {
			return nil, e.ctx.Err()
		}
		if listed[path] {
			continue
		}
		listed[path] = true
		at, exists := e.look(path)
		if exists {
			sightings = append(sightings, at)
		}
	}
	var found []candidate
	for _, at := range sightings {
		holder := e.located[at.id]
		if holder != nil && (holder.Role != positions.Copy || holder.Home != e.home) {
			continue
		}
		print, err := e.printOf(at)
		if errors.Is(err, content.ErrChanged) || budget.IsShortage(err) || e.ctx.Err() != nil {
			return nil, cmp.Or(err, e.ctx.Err())
		} else if err != nil {
			e.noteRefused(at, err)
			continue
		}
		found = append(found, candidate{at, e.parse(at.path), print})
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(rotation.Compare(a.parsed, b.parsed), a.modified.Compare(b.modified))
	})
	return found, nil
}

// parse is rotation.Parse, but knows that the live file has no stamp, whatever its name looks like.
func (e *examination) parse(path string) rotation.Name {
	if path == e.home {
		return rotation.Name{Live: filepath.Base(path)}
	}
	return rotation.Parse(path)
}

// noteRefused logs a file that cannot be read, unless it is from before the very first start and no pattern matches it.
func (e *examination) noteRefused(at sighting, err error) {
	if at.name != "" || at.modified.After(e.store.Began) {
		e.complain(at.path, err)
		e.isDirty = true
	}
}

func (s *survey) printOf(at sighting) (content.Print, error) {
	print, isTaken := s.prints[at.id]
	if isTaken {
		return print, nil
	}
	file, err := content.Open(at.path, at.id)
	if err != nil {
		return print, err
	}
	defer file.Close()
	print, err = content.Take(file, at.size)
	if err == nil {
		s.prints[at.id] = print
	}
	return print, err
}

// nearby gives the paths at which rotation puts the family's files: beside the live one, below it, and wherever
// members already are.
func (e *examination) nearby() []string {
	folders := map[string]bool{filepath.Dir(e.home): true}
	for f := range e.members {
		folders[filepath.Dir(f.Path)] = true
	}
	var paths []string
	for folder := range folders {
		paths = append(paths, e.index.In(folder, e.home)...)
	}
	for _, path := range e.index.Below(e.home) {
		other := e.families[rotation.LivePath(path)]
		if other == nil || other.name == "" {
			paths = append(paths, path)
		}
	}
	return slices.Concat(paths, e.distant, e.index.Alike(e.home))
}

// admitAll gives a record to each file of the family that has none.
func (e *examination) admitAll() error {
	var paths []string
	if e.name != "" {
		paths = e.nearby()
	}
	found, err := e.candidates(e.strangers[e.home], paths)
	if err != nil {
		return err
	}
	// An original must be a member before its copies are judged.
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(e.derivation(a), e.derivation(b)) })
	originals := e.originals()
	oldBefore := e.oldBefore()
	for _, c := range found {
		if e.located[c.id] != nil || e.deferred[c.id] {
			continue
		}
		verdict, err := e.judge(c, originals)
		if err != nil {
			return err
		}
		role := positions.Followed
		switch {
		case verdict.isCopy:
			role = positions.Copy
		case c.parsed.Live != filepath.Base(e.home) && (c.name == "" || c.path != e.home+inTransit):
			continue // its name only starts alike, so it is no generation
		case c.name == "" && (e.isVeryFirstScan() || c.modified.Before(oldBefore)):
			role = positions.Old
		case c.parsed.IsInfix && !e.hasRotated && e.Exclude.Match(c.path):
			role = positions.Old // as worker.1.log beside worker.log, it has a writer of its own
		}
		if role == positions.Followed {
			isMoved, err := e.relocateDeleted(c)
			if err != nil {
				return err
			} else if isMoved {
				continue
			}
		}
		f := e.admit(c, role)
		f.CopyOf = verdict.originalID
		originals.add(f)
		if role == positions.Followed && e.StartsAtEnd && e.isVeryFirstScan() {
			err = e.passOver(f, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// derivation ranks a file by how far it is from the writer: the live file, its temporary name, a plain generation, an
// archive. A file can only be a copy of one with the same or a lower rank.
func (e *examination) derivation(c candidate) int {
	switch {
	case c.path == e.home:
		return 0
	case c.path == e.home+inTransit:
		return 1
	case !c.parsed.IsArchive:
		return 2
	}
	return 3
}

// oldBefore gives the time before which an unknown generation is from before the very first start.
func (e *examination) oldBefore() time.Time {
	limit := e.store.Began
	for f := range e.members {
		if f.Role == positions.Followed && f.where == atPath && f.Size() > 0 && f.modified.Before(limit) {
			limit = f.modified
		}
	}
	return limit
}

func (e *examination) admit(c candidate, role positions.Role) *follower {
	f := e.add(positions.Record{ID: positions.NewID(), Role: role, Name: e.routingName(c), Home: e.home})
	e.place(f, c.sighting, c.print)
	e.admitted[f] = true
	if role == positions.Followed && len(e.kept) < e.maxKept {
		file, err := content.Open(c.path, c.id)
		if err == nil { // otherwise its turn tries again, and says why not
			e.keepOrClose(f, file)
		}
	}
	return f
}

// routingName gives the name under which a file's records are routed. For a generation that is the live file's name. A
// file that a pattern matches keeps its own name if it was there at the very first start, or if it may have a writer of
// its own, as worker.1.log beside worker.log.
func (e *examination) routingName(c candidate) string {
	if c.name != "" && (e.name == "" || e.isVeryFirstScan() || c.parsed.IsInfix && !e.hasRotated) {
		return c.name
	}
	return e.name
}
