// Package find turns the patterns of a file source into files.
package find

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

// ErrInStateFolder is the reason why the program passes over its own files.
var ErrInStateFolder = errors.New("is in the program's state folder, which is never read as input")

// Finder turns patterns into files.
type Finder struct {
	stateFolder string
	// inStateFolder caches whether folders are in the state folder.
	inStateFolder map[string]bool
	// onUnreadable hears of each folder that a glob could not look into.
	onUnreadable func(folder string, err error)
}

// New returns a Finder for one search.
func New(stateFolder string, onUnreadable func(folder string, err error)) *Finder {
	return &Finder{stateFolder: realPath(stateFolder), inStateFolder: map[string]bool{}, onUnreadable: onUnreadable}
}

// CheckPattern refuses a pattern that can never give a file.
func CheckPattern(pattern string) error {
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

// MissingFolder gives the folder that a pattern starts from if that does not exist, and otherwise "".
func MissingFolder(pattern string) string {
	folder, _ := doublestar.SplitPattern(filepath.Clean(pattern))
	_, err := os.Stat(folder)
	if IsAbsence(err) {
		return folder
	}
	return ""
}

// Expand gives the sorted paths that a pattern matches. If a file has the pattern as its literal name, that is the only
// match.
func (f *Finder) Expand(pattern string) []string {
	_, err := os.Lstat(pattern)
	if err == nil || !IsAbsence(err) && !strings.ContainsAny(pattern, "*?[{") {
		return []string{pattern}
	}
	var options []doublestar.GlobOption
	if strings.Contains(pattern, "**") {
		// A link to a parent folder would make the search endless.
		options = append(options, doublestar.WithNoFollow())
	}
	base, glob := doublestar.SplitPattern(filepath.Clean(pattern))
	paths, _ := doublestar.Glob(tree{base, f.onUnreadable}, glob, options...) // CheckPattern has seen it
	for i, path := range paths {
		paths[i] = filepath.Join(base, path)
	}
	slices.Sort(paths)
	return paths
}

// Inspect is os.Stat, but gives ErrInStateFolder for what the program keeps itself.
func (f *Finder) Inspect(path string) (fs.FileInfo, error) {
	_, info, err := f.Resolve(path)
	return info, err
}

// Resolve is Inspect that also gives the path's Target.
func (f *Finder) Resolve(path string) (target string, info fs.FileInfo, err error) {
	info, err = os.Lstat(path)
	if err != nil {
		return "", nil, err
	}
	target = filepath.Clean(path)
	if info.Mode()&fs.ModeSymlink != 0 {
		target = realPath(path)
		info, err = os.Stat(path)
	}
	if f.isInStateFolder(filepath.Dir(target)) {
		return "", nil, ErrInStateFolder
	}
	return target, info, err
}

func (f *Finder) isInStateFolder(folder string) bool {
	isInside, isKnown := f.inStateFolder[folder]
	if !isKnown {
		relative, err := filepath.Rel(f.stateFolder, realPath(folder))
		isInside = err == nil && filepath.IsLocal(relative)
		f.inStateFolder[folder] = isInside
	}
	return isInside
}

// realPath gives the absolute path with all links resolved. If a step fails, it gives the result of the step before.
func realPath(path string) string {
	absolute, err := filepath.Abs(path)
	if err == nil {
		path = absolute
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	return path
}

// IsAbsence reports whether an error says that nothing is at a path.
func IsAbsence(err error) bool {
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
	if err != nil && !IsAbsence(err) {
		t.onUnreadable(folder, err)
	}
	return entries, err
}

// Cause strips the operation and the path from an error, for a message that names the file itself.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Target gives the file that a symbolic link leads to. It only cleans any other path.
func Target(path string) string {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return realPath(path)
	}
	return filepath.Clean(path)
}
