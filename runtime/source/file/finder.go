package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

var errInStateFolder = errors.New("is in the program's state folder, which is never read as input")

// finder turns patterns into files.
type finder struct {
	stateFolder string
	// realFolders caches folders without their symbolic links.
	realFolders map[string]string
	// onUnreadable hears of each folder that a glob could not look into.
	onUnreadable func(folder string, err error)
}

func newFinder(stateFolder string, onUnreadable func(folder string, err error)) *finder {
	return &finder{stateFolder: realPath(stateFolder), realFolders: map[string]string{}, onUnreadable: onUnreadable}
}

// checkPattern refuses a pattern that can never give a file.
func checkPattern(pattern string) error {
	info, err := os.Stat(pattern)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("%q is a folder: write %q for its files, or %q for those of its subfolders too",
			pattern, filepath.Join(pattern, "*"), filepath.Join(pattern, "**"))
	case pattern == "" || err != nil && !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("%q is neither a file nor a valid glob", pattern)
	}
	return nil
}

// expand gives the sorted paths that a pattern matches. A file that is named just so is the only match.
func (f *finder) expand(pattern string) []string {
	_, err := os.Lstat(pattern)
	if err == nil || !isAbsence(err) && !strings.ContainsAny(pattern, "*?[{") {
		return []string{pattern}
	}
	var options []doublestar.GlobOption
	if strings.Contains(pattern, "**") {
		// A link to a parent folder would make the search endless.
		options = append(options, doublestar.WithNoFollow())
	}
	base, glob := doublestar.SplitPattern(filepath.Clean(pattern))
	paths, _ := doublestar.Glob(tree{base, f.onUnreadable}, glob, options...) // checkPattern has seen it
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	slices.Sort(paths)
	return paths
}

// inspect is os.Stat, but gives errInStateFolder for what the program keeps itself.
func (f *finder) inspect(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	if info.Mode()&fs.ModeSymlink != 0 {
		folder = filepath.Dir(realPath(path))
		info, err = os.Stat(path)
	}
	if f.realFolders[folder] == "" {
		f.realFolders[folder] = realPath(folder)
	}
	if inside, relErr := filepath.Rel(f.stateFolder, f.realFolders[folder]); relErr == nil && filepath.IsLocal(inside) {
		return nil, errInStateFolder
	}
	return info, err
}

// realPath resolves as much as it can.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func isAbsence(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// tree is the folder that a glob searches. Unlike os.DirFS it takes names that are not UTF-8, and tells
// of the folders that the glob would pass over in silence.
type tree struct {
	base         string
	onUnreadable func(folder string, err error)
}

func (t tree) Open(name string) (fs.File, error) { return os.Open(filepath.Join(t.base, name)) }

func (t tree) Stat(name string) (fs.FileInfo, error) {
	path := filepath.Join(t.base, name)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		t.onUnreadable(filepath.Dir(path), err)
	}
	return info, err
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	folder := filepath.Join(t.base, name)
	entries, err := os.ReadDir(folder)
	if err != nil && !isAbsence(err) {
		t.onUnreadable(folder, err)
	}
	return entries, err
}
