package try

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Watcher tells when a spec, its tables, its rules or a sample has changed. It polls, which also works on shared folders and
// with editors that save by renaming.
type Watcher struct {
	// folders are watched for all their .cue files. files are watched one by one.
	folders, files map[string]bool
	// ruleGlobs name further files, which may come and go.
	ruleGlobs []model.RuleGlob
	seen      map[string]stamp
}

// stamp tells the versions of a file apart.
type stamp struct {
	modified time.Time
	size     int64
}

const (
	pollInterval = 50 * time.Millisecond
	// pausePerLook is how many times longer than a look at the files the pause after it is at least. That keeps the
	// CPU use low when there are thousands of rules.
	pausePerLook = 20
)

// NewWatcher starts watching the spec at a path with all of its CUE module, and a sample's file if there is one.
func NewWatcher(spec, sample string) *Watcher {
	w := &Watcher{folders: map[string]bool{}, files: map[string]bool{sample: true}}
	folder := spec
	if filepath.Ext(spec) == ".cue" {
		folder = filepath.Dir(spec)
	}
	w.folders[folder] = true
	w.addModuleOf(folder)
	w.seen = w.look()
	return w
}

// addModuleOf adds the folders that a spec may import.
func (w *Watcher) addModuleOf(folder string) {
	root, _ := filepath.Abs(folder) // without a working directory, the spec cannot be read either
	for !exists(filepath.Join(root, "cue.mod")) {
		if root == filepath.Dir(root) {
			return
		}
		root = filepath.Dir(root)
	}
	// What cannot be read cannot be imported either, so errors do not matter.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case filepath.Ext(path) == ".cue":
			w.folders[filepath.Dir(path)] = true
		}
		return nil
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// AddTables watches the files of a spec's tables too. It must run before they are read.
func (w *Watcher) AddTables(spec *model.Spec) {
	for _, table := range spec.Tables {
		path, isLiteral := model.Lookup(table.Config, "path").(model.ConfigString)
		if !isLiteral {
			continue
		}
		// A trial looks for a table both in the working directory and beside its spec.
		for _, file := range []string{path.Value, filepath.Join(filepath.Dir(table.Pos.File), path.Value)} {
			w.files[file] = true
			addStamp(w.seen, file)
		}
	}
}

// SetRules watches the files of a spec's Sigma rules too.
func (w *Watcher) SetRules(spec *model.Spec) {
	w.ruleGlobs = spec.RuleGlobs
	w.addRuleStamps(w.seen)
}

func (w *Watcher) addRuleStamps(stamps map[string]stamp) {
	for _, glob := range w.ruleGlobs {
		base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob.Pattern))
		if !filepath.IsAbs(base) {
			base = filepath.Join(glob.Folder, base)
		}
		files, _ := doublestar.Glob(os.DirFS(base), pattern) // the check of the spec reports a bad pattern
		for _, file := range files {
			addStamp(stamps, filepath.Join(base, file))
		}
	}
}

// Wait returns when a file differs from how it was at the last return, and is no longer being written. It reports
// false if ctx ends first.
func (w *Watcher) Wait(ctx context.Context) bool {
	hasChanged := false
	pause := pollInterval
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
		start := time.Now()
		now := w.look()
		pause = max(pollInterval, pausePerLook*time.Since(start))
		isSteady := maps.Equal(now, w.seen)
		if hasChanged && isSteady {
			return true
		}
		hasChanged = !isSteady
		w.seen = now
	}
}

// look gives the stamp of each watched file that exists.
func (w *Watcher) look() map[string]stamp {
	stamps := map[string]stamp{}
	for folder := range w.folders {
		entries, _ := os.ReadDir(folder) // a folder that is gone has no files
		for _, entry := range entries {
			name := entry.Name()
			if filepath.Ext(name) == ".cue" && !strings.HasPrefix(name, ".") {
				addStamp(stamps, filepath.Join(folder, name))
			}
		}
	}
	for file := range w.files {
		addStamp(stamps, file)
	}
	w.addRuleStamps(stamps)
	return stamps
}

// addStamp notes the stamp of a regular file. It ignores a missing file and a pipe.
func addStamp(stamps map[string]stamp, path string) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		stamps[path] = stamp{info.ModTime(), info.Size()}
	}
}
