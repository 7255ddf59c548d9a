package rotation

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
)

// The bounds of a search below one folder.
const (
	maxDepth   = 3
	maxFolders = 256
)

// Index finds where rotation may have put a file. It serves one search, in which it lists each folder once.
type Index struct {
	ctx     context.Context //nolint:containedctx // the Index lasts for one call of its user
	folders map[string]*folder
	// below has, for a folder, the rotated files in its subfolders by their live names.
	below map[string]map[string][]string
}

// folder is the listing of one folder.
type folder struct {
	files, subfolders []string
	// generations has the paths of rotated files, by their live names. alike has the paths of the other files, by each
	// prefix of their names that ends before one of ".-_~". inodes is nil until ByInode needs it.
	generations, alike map[string][]string
	inodes             map[uint64]string
	names              map[string]bool
}

// NewIndex returns an Index that lists no more once ctx has ended.
func NewIndex(ctx context.Context) *Index {
	return &Index{ctx: ctx, folders: map[string]*folder{}, below: map[string]map[string][]string{}}
}

func (x *Index) list(path string) *folder {
	if x.folders[path] != nil {
		return x.folders[path]
	}
	f := &folder{generations: map[string][]string{}, alike: map[string][]string{}, names: map[string]bool{}}
	x.folders[path] = f
	entries, _ := os.ReadDir(path) // a folder that cannot be listed offers nothing
	for _, entry := range entries {
		if x.ctx.Err() != nil {
			break
		}
		if entry.IsDir() {
			f.subfolders = append(f.subfolders, filepath.Join(path, entry.Name()))
		} else {
			f.add(filepath.Join(path, entry.Name()), entry.Name())
		}
	}
	return f
}

func (f *folder) add(path, name string) {
	f.files = append(f.files, path)
	f.names[name] = true
	live := Parse(name).Live
	if live != name {
		f.generations[live] = append(f.generations[live], path)
		return
	}
	for i, letter := range name {
		if strings.ContainsRune(".-_~", letter) {
			f.alike[name[:i]] = append(f.alike[name[:i]], path)
		}
	}
}

// In gives the files in one folder whose names are rotations of a live file's.
func (x *Index) In(folder, live string) []string {
	return x.list(folder).generations[filepath.Base(live)]
}

// Below is In for the subfolders of the live file's folder. One with a file of that very name is passed over,
// since its generations are that file's.
func (x *Index) Below(live string) []string { return x.under(filepath.Dir(live))[filepath.Base(live)] }

// Around is Below for the parent of the live file's folder, and includes that parent.
func (x *Index) Around(live string) []string {
	parent := filepath.Join(filepath.Dir(live), "..")
	var paths []string
	if !x.list(parent).names[filepath.Base(live)] {
		paths = append(paths, x.In(parent, live)...)
	}
	return append(paths, x.under(parent)[filepath.Base(live)]...)
}

func (x *Index) under(top string) map[string][]string {
	if x.below[top] != nil {
		return x.below[top]
	}
	found := map[string][]string{}
	x.below[top] = found
	level := x.list(top).subfolders
	left := maxFolders
	for range maxDepth {
		level = level[:min(len(level), left)]
		left -= len(level)
		var next []string
		for _, path := range level {
			f := x.list(path)
			next = append(next, f.subfolders...)
			for live, paths := range f.generations {
				if !f.names[live] {
					found[live] = append(found[live], paths...)
				}
			}
		}
		level = next
	}
	return found
}

// Alike gives the files beside a live one whose names go on from its name in another way, such as app.log.bak.
func (x *Index) Alike(live string) []string {
	return x.list(filepath.Dir(live)).alike[filepath.Base(live)]
}

// ByInode gives the file with an inode in a folder or in one of its subfolders, or "".
func (x *Index) ByInode(path string, inode uint64) string {
	f := x.list(path)
	if f.inodes == nil {
		f.inodes = map[uint64]string{}
		x.addInodes(f.inodes, f)
		for _, subfolder := range f.subfolders[:min(len(f.subfolders), maxFolders)] {
			x.addInodes(f.inodes, x.list(subfolder))
		}
	}
	return f.inodes[inode]
}

func (x *Index) addInodes(inodes map[uint64]string, f *folder) {
	for _, path := range f.files {
		if x.ctx.Err() != nil {
			return
		}
		info, err := os.Lstat(path)
		if err == nil {
			inodes[content.Identify(info).Inode] = path
		}
	}
}
