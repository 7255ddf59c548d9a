package follow

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
)

// relocateAll looks for the members that are not at their paths.
func (e *examination) relocateAll() error {
	var lost []*follower
	for f := range e.members {
		if f.where == atPath || e.ctx.Err() != nil {
			continue
		}
		e.hasRotated = e.hasRotated || f.isLive()
		e.relocateByInode(f)
		if f.where == missing && f.Size() == 0 {
			e.forgetEmpty(f)
		} else if f.where == missing && (f.Missed.IsZero() || len(e.strangers[e.home]) > 0) {
			lost = append(lost, f)
		}
	}
	if len(lost) == 0 {
		return e.ctx.Err()
	}
	// Longer contents choose first, since their match is surer. One that is only a header would match any generation.
	slices.SortFunc(lost, func(a, b *follower) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(b.Text.Size, a.Text.Size), a.modified.Compare(b.modified))
	})
	err := e.relocateAmong(lost, e.strangers[e.home], e.nearby())
	if err == nil && slices.ContainsFunc(lost, func(f *follower) bool { return f.where == missing && f.Role == positions.Followed }) {
		err = e.relocateAmong(lost, nil, e.index.Around(e.home))
	}
	for _, f := range lost {
		if err == nil && f.where == missing {
			err = e.relocateToHome(f)
		}
		if err == nil && f.where == missing && f.Missed.IsZero() {
			f.isOvertaken = f.isOvertaken || f.isLive() && !f.isSpent && e.hasOpaqueGeneration(e.store.Began)
			f.misses++
			e.wantsScan = true
		}
	}
	return err
}

// forgetEmpty drops a missing follower whose file was empty when it was last seen. If the file has got lines since, it
// is admitted as a new generation wherever it is found.
func (e *examination) forgetEmpty(f *follower) {
	e.forget(f)
	if !f.isLive() {
		return
	}
	// An empty file cannot be recognised by its content, so in and below the parent folder it is sought by its inode.
	for _, path := range e.index.Around(e.home) {
		at, exists := e.look(path)
		if exists && at.id.Inode == f.Inode {
			e.distant = append(e.distant, path)
		}
	}
	since := e.store.Began
	if f.modified.After(since) {
		since = f.modified.Add(time.Millisecond)
	}
	if e.hasOpaqueGeneration(since) {
		e.lose(f.Name, "a rotated file is compressed in a format that cannot be read, so its lines are lost", 0)
	}
}

// opaqueEndings are the extensions of archives that the program cannot unpack.
var opaqueEndings = []string{".xz", ".bz2", ".lz4", ".lzma", ".zip", ".Z"}

// hasOpaqueGeneration reports whether the family has a generation with one of the opaqueEndings that was written to at
// or after a time.
func (e *examination) hasOpaqueGeneration(since time.Time) bool {
	for _, ending := range opaqueEndings {
		// By its name, app.log.1.xz is a generation of app.log.xz.
		for _, path := range e.index.In(filepath.Dir(e.home), e.home+ending) {
			at, exists := e.look(path)
			if exists && !at.modified.Before(since) {
				return true
			}
		}
	}
	return false
}

// relocateByInode finds a file that was only renamed, even if its new name does not look like a rotated one.
func (e *examination) relocateByInode(f *follower) {
	if f.isOverwritten && f.misses == 0 && f.isLive() {
		isFirst := e.truncations.Add(1)
		if isFirst {
			e.host.Log.Info("a file was truncated or replaced, so it is read from its start", "path", f.Name)
		}
	}
	if f.isOverwritten || f.isSpent || !f.Missed.IsZero() {
		return
	}
	paths := []string{e.index.ByInode(filepath.Dir(f.Path), f.Inode)}
	if paths[0] == "" && f.where == onlyOpen {
		paths = e.index.Around(e.home)
	}
	for _, path := range paths {
		at, exists := e.look(path)
		holder := e.located[at.id]
		if exists && f.where != forgotten && at.id.Inode == f.Inode && (holder == nil && f.file == nil || holder == f) {
			e.recognise(f, at)
		}
	}
}

// relocateAmong finds the lost members whose content has been copied or compressed to one of the known files, or to one
// at the paths.
func (e *examination) relocateAmong(lost []*follower, known []sighting, paths []string) error {
	found, err := e.candidates(known, paths)
	if err != nil {
		return err
	}
	// While a file is being compressed, only the plain one is whole.
	plain := map[string]bool{}
	for _, c := range found {
		plain[filepath.Base(c.path)] = !c.parsed.IsArchive
	}
	list := newShortlist[candidate]()
	for _, c := range found {
		if c.path != e.home && (!c.parsed.IsArchive || !plain[rotation.Unpacked(c.path)]) {
			list.add(c, c.path, c.print.FirstLine)
		}
	}
	for _, f := range lost {
		if f.where == missing && err == nil {
			err = e.relocateTo(f, list.like(f.Path, f.FirstLine))
		}
	}
	return err
}

// relocateTo moves a lost member to the candidate that holds its content, if there is one. A candidate that is still
// being compressed is left for a later scan.
func (e *examination) relocateTo(f *follower, candidates []candidate) error {
	var best *candidate
	for _, c := range candidates {
		holder := e.located[c.id]
		// Known copies were made as the file grew, so a later one replaces an earlier match. An unknown file does not.
		if holder != nil && holder.Role != positions.Copy || best != nil && holder == nil {
			continue
		}
		likeness, err := e.compare(c, f, f.Text)
		if err != nil {
			return err
		}
		switch {
		case e.mayContinue(f, c, likeness):
			best = &c
		case likeness == content.Unfinished && f.Role == positions.Followed && time.Since(c.modified) < lately:
			e.deferred[c.id] = true
			e.isDirty = true
			f.misses = 0
		}
	}
	if best != nil {
		e.takeOver(f, *best)
		return nil
	}
	return e.relocateToShortCopy(f, candidates)
}

// mayContinue reports whether a candidate that starts with a member's text is that member's content.
func (e *examination) mayContinue(f *follower, c candidate, likeness content.Likeness) bool {
	if likeness != content.Equal && likeness != content.Longer {
		return false
	}
	holder := e.located[c.id]
	if holder != nil && holder.CopyOf != f.ID {
		return likeness == content.Equal
	}
	if rotation.Unpacked(f.Path) == rotation.Unpacked(c.path) && f.Role == positions.Followed {
		return true
	}
	// Without a live file, names such as day-20260101.log are more likely written one after the other than rotated.
	if e.name == "" {
		return likeness == content.Equal && c.parsed.IsArchive
	}
	return likeness == content.Equal || f.Role == positions.Followed && !f.isSpent && f.Missed.IsZero()
}

// relocateToShortCopy is for a file that got more lines between its copying and its truncation or deletion.
func (e *examination) relocateToShortCopy(f *follower, candidates []candidate) error {
	if f.Role != positions.Followed || e.name == "" || !f.isLive() || !f.Missed.IsZero() || f.Most.Size < content.Telling {
		return nil
	}
	for _, c := range candidates {
		holder := e.located[c.id]
		if holder != nil && holder.CopyOf != f.ID || e.deferred[c.id] || !c.print.IsPacked() && c.size >= f.Size() {
			continue
		}
		likeness, err := e.compare(c, f, f.Most)
		if err != nil {
			return err
		}
		if likeness != content.Equal && likeness != content.Longer {
			continue
		}
		if f.hasBacklog() && !f.isInTurn {
			var bytes int64
			if !c.print.IsPacked() {
				bytes = f.Size() - max(f.taken, c.size)
			}
			e.lose(f.Name, "a file got more lines after it was copied, and was gone before they were read", bytes)
		}
		e.takeOver(f, c)
		return nil
	}
	return nil
}

// relocateToHome is for a live file that has been restored from a backup, or whose device has a new number.
func (e *examination) relocateToHome(f *follower) error {
	at, exists := e.look(f.Path)
	isTelling := f.Size() >= content.Telling || at.id.Inode == f.Inode
	if !exists || !isTelling || f.isOverwritten || f.wasFound || e.located[at.id] != nil {
		return nil
	}
	found, err := e.candidates([]sighting{at}, nil)
	if err != nil || len(found) == 0 {
		return err
	}
	likeness, err := e.compare(found[0], f, f.Text)
	if likeness == content.Equal || likeness == content.Longer && f.Role != positions.Copy {
		e.takeOver(f, found[0])
	}
	return err
}

// compare looks for a mark of a member's text in a candidate.
func (e *examination) compare(c candidate, f *follower, mark content.Mark) (content.Likeness, error) {
	if f.IsPacked() && f.Packed == c.print.Packed {
		return content.Equal, nil
	} else if mark.Size == 0 || e.ctx.Err() != nil {
		return content.Different, e.ctx.Err()
	}
	file, err := content.Open(c.path, c.id)
	if err != nil {
		return content.Different, err
	}
	defer file.Close()
	return c.print.Compare(e.ctx, file, mark)
}

// takeOver makes a candidate the file of a member. Any record of the candidate as a copy is dropped.
func (e *examination) takeOver(f *follower, c candidate) {
	holder := e.located[c.id]
	if holder != nil {
		e.forget(holder)
	}
	delete(e.deferred, c.id)
	if c.print.Packed != f.Packed {
		// The sizes of the former file say nothing of one that is packed in another way.
		f.readSize = 0
		f.WholeAt = 0
		f.packing++
	}
	e.place(f, c.sighting, c.print)
}

// relocateDeleted moves a deleted live file, which is still open, to an archive that has all of its text and more.
func (e *examination) relocateDeleted(c candidate) (isMoved bool, err error) {
	for f := range e.members {
		if !c.parsed.IsArchive || f.where != onlyOpen || !f.isLive() || !f.MarksAllText() || e.hasCopyOf(f) {
			continue
		}
		likeness, err := e.compare(c, f, f.Text)
		if err != nil {
			return false, err
		}
		if likeness == content.Longer {
			e.detach(f)
			e.takeOver(f, c)
			return true, nil
		}
	}
	return false, nil
}

func (e *examination) hasCopyOf(f *follower) bool {
	for other := range e.members {
		if other.CopyOf == f.ID {
			return true
		}
	}
	return false
}
