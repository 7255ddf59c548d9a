package file

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// forgetAfter is how long a file that is missing after a start keeps its place, as on a volume that is
// not mounted yet.
const forgetAfter = 7 * 24 * time.Hour

// resume finds the files of a checkpoint again, wherever rotation has put them. The caller holds the lock.
func (w *watcher) resume(found map[identity]match) {
	var missing []record
	for _, saved := range w.parked {
		f := newFollower(saved, nil)
		f.saved.Missed = time.Time{}
		m, isMatched := found[saved.identity]
		if isMatched && w.adopt(f, m.path, func(identity) bool { return true }) {
			continue
		}
		if saved.Missed.IsZero() {
			if w.relocate(f) {
				continue
			}
			saved.Missed = time.Now()
		}
		if !isMatched && time.Since(saved.Missed) < forgetAfter {
			missing = append(missing, saved)
		}
	}
	w.parked, w.folders = missing, nil
}

// relocate looks for a file that was renamed out of the pattern, copied before a truncation, or restored
// to another device.
func (w *watcher) relocate(f *follower) bool {
	sameInode := func(id identity) bool { return id.Inode == f.saved.Inode }
	for _, path := range w.siblings(f.saved.Path) {
		if w.adopt(f, path, sameInode) {
			return true
		}
	}
	// Only a long beginning tells a copy from another file with the same header.
	if f.seen.Size >= 2*markSpan && w.adopt(f, f.saved.Path, func(identity) bool { return true }) {
		return true
	}
	info, err := os.Stat(f.saved.Path)
	return err == nil && sameInode(identify(info)) && w.moveToCopy(f)
}

// moveToCopy makes the follower of a truncated file that of its copy. The caller holds the lock.
func (w *watcher) moveToCopy(f *follower) bool {
	w.folders = nil
	truncated := f.saved.Inode
	for _, path := range w.siblings(f.saved.Path) {
		if f.seen.Size > 0 && w.adopt(f, path, func(id identity) bool { return id.Inode != truncated }) {
			return true
		}
	}
	return false
}

// adopt gives a follower the file at path, if that starts with what it has read and nobody reads it yet.
func (w *watcher) adopt(f *follower, path string, fits func(identity) bool) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !fits(identify(info)) {
		return false
	}
	id := identify(info)
	other := w.followers[id]
	if other != nil && (other.stream != nil || other.saved.Offset > 0) {
		return false
	}
	if f.file, err = w.open(path, id); err != nil || !f.seen.holds(f.file) {
		w.close(f)
		return false
	}
	if other != nil {
		w.close(other)
	}
	f.saved.identity, f.saved.Path, f.size, w.followers[id] = id, path, -1, f
	if w.opened > w.maxOpen {
		w.close(f)
	}
	return true
}

// siblings lists the names that rotation could have given a file: those in its folder that start alike.
func (w *watcher) siblings(path string) (paths []string) {
	folder, name := filepath.Split(path)
	if w.folders == nil {
		w.folders = map[string][]os.DirEntry{}
	}
	if _, listed := w.folders[folder]; !listed {
		w.folders[folder], _ = os.ReadDir(filepath.Clean(folder)) // a missing folder has none
	}
	for _, entry := range w.folders[folder] {
		if strings.HasPrefix(entry.Name(), strings.TrimSuffix(name, filepath.Ext(name))) {
			paths = append(paths, folder+entry.Name())
		}
	}
	return paths
}
