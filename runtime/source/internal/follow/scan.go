package follow

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/find"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// inTransit ends the name that logrotate's renamecopy gives a live file, while it copies that to a rotated name.
const inTransit = ".tmp"

var errOpaque = errors.New("only gzip and zstd can be unpacked")

// survey is the state of one scan.
type survey struct {
	*watcher
	ctx    context.Context //nolint:containedctx // a survey lasts for one call
	finder *find.Finder
	index  *rotation.Index
	// matched has the files that the patterns match. strangers has those without a follower, by their homes.
	matched   map[content.Identity]sighting
	strangers map[string][]sighting
	// prints caches the Prints of the files that have no follower.
	prints map[content.Identity]content.Print
}

// scan brings the followers up to date with the files, and gives turns to those with something to read.
func (w *watcher) scan(ctx context.Context) {
	began := time.Now()
	w.wantsScan = false
	s := &survey{
		watcher: w, ctx: ctx, finder: find.New(w.host.State.Path, w.complain), index: rotation.NewIndex(ctx),
		matched: make(map[content.Identity]sighting, len(w.located)), strangers: map[string][]sighting{}, prints: map[content.Identity]content.Print{},
	}
	s.match()
	s.confirmAll()
	s.noteStrangers()
	s.examineAll()
	if ctx.Err() != nil {
		return
	}
	if w.scans == 0 && len(s.matched) == 0 {
		w.host.Log.Warn("no file matches yet", "path", w.Patterns)
	}
	if w.isVeryFirstScan() {
		w.tellOfOldGenerations()
	}
	w.scans++
	w.review()
	// Scans that come ahead of time get at most a fifth of the time.
	w.rested = time.Now().Add(4 * time.Since(began))
}

// match fills s.matched with the regular files that the patterns match.
func (s *survey) match() {
	danglingBefore := s.dangling
	s.dangling = map[string]bool{}
	var missingFolder string
	defer func() { s.missingFolder.Store(&missingFolder) }()
	for _, pattern := range s.Patterns {
		names := s.finder.Expand(pattern)
		if len(names) == 0 && missingFolder == "" {
			missingFolder = find.MissingFolder(pattern)
		}
		for _, name := range names {
			if s.ctx.Err() != nil {
				return
			}
			if s.Exclude.Match(name) {
				continue
			}
			if slices.Contains(opaqueEndings, filepath.Ext(name)) {
				s.complain(name, errOpaque)
				continue
			}
			path, info, err := s.finder.Resolve(name)
			if find.IsAbsence(err) {
				s.noteDangling(name, danglingBefore[name])
			} else if err != nil && !errors.Is(err, find.ErrInStateFolder) {
				s.complain(name, err)
			}
			if err == nil && info.Mode().IsRegular() && s.matched[content.Identify(info)].name == "" {
				at := sightingOf(path, info)
				at.name = name
				s.matched[at.id] = at
			}
		}
	}
}

// isVeryFirstScan reports whether this is the first scan of a run that found no saved positions.
func (w *watcher) isVeryFirstScan() bool { return w.store.IsNew && w.scans == 0 }

// describeMissingFolder gives a warning while a pattern's folder is missing, and otherwise "".
func (w *watcher) describeMissingFolder() string {
	folder := w.missingFolder.Load()
	if folder == nil || *folder == "" {
		return ""
	}
	return "the folder " + *folder + " does not exist, so nothing is read from it"
}

// noteDangling warns once of a matched link that leads nowhere, unless its file has just been rotated or deleted.
func (s *survey) noteDangling(name string, isKnown bool) {
	target, err := os.Readlink(name)
	if err != nil {
		return // it is no link, or is gone itself
	}
	s.dangling[name] = true
	if !isKnown && s.followed[name] == 0 {
		const message = "a link's target is missing, so it is not read: in a container, mount the target's folder too"
		s.host.Log.Warn(message, "path", name, "target", target)
	}
}

// look gives the regular file at a path, if there is one that may be read.
func (s *survey) look(path string) (at sighting, exists bool) {
	info, err := s.finder.Inspect(path)
	if err != nil || !info.Mode().IsRegular() {
		return sighting{}, false
	}
	at = sightingOf(path, info)
	at.name = s.matched[at.id].name
	return at, true
}

// noteStrangers assigns each matched file that has no follower to a family, and marks that family for examination.
func (s *survey) noteStrangers() {
	hasRotated := false
	for id, at := range s.matched {
		if s.located[id] != nil || s.ctx.Err() != nil {
			continue
		}
		home := rotation.LivePath(at.path)
		if home != at.path && s.hasGenerations(at.path) {
			home = at.path
		}
		before := s.families[strings.TrimSuffix(at.path, inTransit)]
		if before != nil && before.name != "" {
			home = strings.TrimSuffix(at.path, inTransit)
		}
		s.strangers[home] = append(s.strangers[home], at)
		family := s.familyAt(home)
		family.isDirty = true
		if home == at.path || namesLive(at.name, home) {
			family.name = at.name
		} else {
			hasRotated = true
		}
	}
	// A rotated file may belong to a family in another folder.
	for _, family := range s.families {
		family.isDirty = family.isDirty || hasRotated && family.name != ""
	}
}

// namesLive reports whether a matched path has the base name of a family's home. That is also so for a link that leads
// to the newest of some dated files, as app.log to app.log.20260101.
func namesLive(name, home string) bool { return filepath.Base(name) == filepath.Base(home) }

// examineAll looks into the dirty families. Those with a followed live file get the first pick of the rotated files,
// in the order of their paths, so that app.log comes before app.log.bak.
func (s *survey) examineAll() {
	var named, others []string
	for home, family := range s.families {
		if family.name != "" && (family.isDirty || s.lacksLive(home)) {
			named = append(named, home)
		} else if family.isDirty {
			others = append(others, home)
		}
	}
	slices.Sort(named)
	for _, home := range append(named, others...) {
		if s.ctx.Err() == nil {
			s.examine(home)
		}
	}
}

// lacksLive reports whether a family must be examined because it has no live file: one could have been created and
// rotated since the last scan. That is not so if all its members are given up as missing and its folder is gone.
func (s *survey) lacksLive(home string) bool {
	isParked := true
	for f := range s.families[home].members {
		if f.isLive() && f.where == atPath {
			return false
		}
		isParked = isParked && !f.Missed.IsZero()
	}
	if !isParked {
		return true
	}
	_, err := os.Lstat(filepath.Dir(home))
	return err == nil
}

// review follows a scan. It lets go of what is done with, saves, and gives out turns.
func (w *watcher) review() {
	var due []*follower
	for home, family := range w.families {
		for f := range family.members {
			w.reconsider(f)
			w.retire(f)
			if f.hasBacklog() || f.isOpenEnded || f.isUnbegun {
				due = append(due, f)
			}
		}
		if len(family.members) == 0 && !family.isDirty {
			delete(w.families, home)
		}
	}
	w.isCrowded = false
	// All backlogs are counted before the first turn, since the order that its events get depends on that count.
	for _, f := range due {
		w.setUnbegun(f, f.where == atPath && !f.hasBegun && f.hasBacklog())
	}
	if slices.ContainsFunc(due, func(f *follower) bool { return !f.isDurable }) {
		w.saveAndGoOn()
	}
	for _, f := range byAge(due) {
		w.schedule(f)
	}
}

// byAge sorts followers by the times of their files, oldest first.
func byAge(followers []*follower) []*follower {
	slices.SortFunc(followers, func(a, b *follower) int {
		return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(a.Path, b.Path))
	})
	return followers
}
