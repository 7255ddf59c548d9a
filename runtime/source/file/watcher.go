package file

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

const (
	// pollPeriod is how often the files that have grown lately are looked at, and progress is saved.
	pollPeriod = 200 * time.Millisecond
	lately     = time.Minute
	// rotationGrace is how long a writer may go on with a file that has been renamed.
	rotationGrace = 5 * time.Second
)

// watcher follows the files that match. It finds and opens them apart from reading them, so it notices
// rotation under back pressure too.
type watcher struct {
	config         Config
	component      *driver.Host
	checkpointPath string
	truncations    *telemetry.Counter
	descriptors    budget.Share
	maxOpen        int

	mu        sync.Mutex
	followers map[identity]*follower
	// parked has the records of the checkpoint whose files have not been found.
	parked           []record
	lanes            []*lane
	assigned, opened int
	dirty            bool
	complained       map[string]bool
	// folders caches listings for one search.
	folders map[string][]os.DirEntry

	saving sync.Mutex
}

type match struct {
	path string
	info fs.FileInfo
}

func (w *watcher) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *watcher) Open(c *driver.Host) error {
	var problems []error
	for _, pattern := range w.config.Path {
		problems = append(problems, checkPattern(pattern))
	}
	dir, err := c.StateDir()
	if err := errors.Join(append(problems, err)...); err != nil {
		return err
	}
	w.component, w.truncations, w.complained = c, c.Counter("truncations"), map[string]bool{}
	w.checkpointPath = filepath.Join(dir, "files.json")
	w.descriptors = c.Descriptors.NewShare()
	c.OnExit(w.save)
	w.parked, err = loadCheckpoint(w.checkpointPath, c.Log)
	return err
}

func (w *watcher) Run(ctx context.Context, in driver.Intake) error {
	w.maxOpen = min(w.descriptors.Limit(), 1<<14)
	var readers sync.WaitGroup
	defer readers.Wait()
	for range in.Readers() {
		l := &lane{reader: in.NewReader(), wake: make(chan struct{}, 1)}
		w.lanes = append(w.lanes, l)
		readers.Go(func() { w.serve(ctx, l) })
	}
	if !w.scan() {
		w.component.Log.Warn("no file matches yet", "path", w.config.Path)
	}
	scans, polls := time.NewTicker(w.config.Watch), time.NewTicker(pollPeriod)
	defer scans.Stop()
	defer polls.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-scans.C:
			w.scan()
		case <-polls.C:
			w.locked(w.poll)
			if err := w.save(); err != nil {
				w.component.FailUnlessShortage(err)
			}
		}
	}
}

// scan reports whether any file matches.
func (w *watcher) scan() bool {
	found := map[identity]match{}
	finder := newFinder(w.component.State.Path, func(folder string, err error) { w.locked(func() { w.complain(folder, err) }) })
	for _, pattern := range w.config.Path {
		for _, path := range finder.expand(pattern) {
			if info, err := finder.inspect(path); err == nil && info.Mode().IsRegular() && found[identify(info)].info == nil {
				found[identify(info)] = match{path, info}
			} else if err != nil && !isAbsence(err) && !errors.Is(err, errInStateFolder) {
				finder.onUnreadable(path, err)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resume(found)
	var due []*follower
	for id, f := range w.followers {
		m, matched := found[id]
		if matched != f.matched || matched && m.path != f.saved.Path {
			f.matched, f.saved.Path, f.changed, w.dirty = matched, cmp.Or(m.path, f.saved.Path), time.Now(), true
		}
		if !matched && f.file != nil {
			m.info, _ = f.file.Stat() // without it, the file counts as unchanged
		}
		if w.isDue(f, m.info) {
			due = append(due, f)
		} else {
			w.retire(f)
		}
		delete(found, id)
	}
	// Rotated files come before the ones that replaced them.
	slices.SortFunc(due, func(a, b *follower) int { return cmp.Compare(b.saved.Path, a.saved.Path) })
	for _, f := range append(due, w.follow(found)...) {
		w.enqueue(f)
	}
	return len(w.followers) > 0
}

// follow makes the followers of new files, oldest first.
func (w *watcher) follow(found map[identity]match) (followers []*follower) {
	for _, m := range slices.SortedFunc(maps.Values(found), func(a, b match) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), cmp.Compare(a.path, b.path))
	}) {
		f := newFollower(record{identity: identify(m.info), Name: m.path, Path: m.path}, nil)
		if w.opened < w.maxOpen {
			f.file, _ = w.open(m.path, f.saved.identity) // its turn tries again, and says why not
		}
		f.matched, w.followers[f.saved.identity], followers = true, f, append(followers, f)
	}
	return followers
}

func (w *watcher) poll() {
	for _, f := range w.followers {
		if f.file != nil && !f.queued && f.size >= 0 && time.Since(f.changed) < lately {
			if info, _ := f.file.Stat(); w.isDue(f, info) {
				w.enqueue(f)
			}
		}
	}
}

func (w *watcher) isDue(f *follower, info fs.FileInfo) bool {
	return !f.ignored && (info != nil && (info.Size() != f.size || !info.ModTime().Equal(f.modified)) || !f.finished && w.hasEnded(f))
}

// hasEnded reports whether a file has been quiet for long, after it was rotated away or while it is an
// archive without its end.
func (w *watcher) hasEnded(f *follower) bool {
	quiet := time.Since(f.changed)
	return quiet > rotationGrace && (!f.matched || f.saved.Path != f.saved.Name) || quiet > lately && f.isArchive
}

// retire closes a file that is delivered, if it is gone or its handle is needed.
func (w *watcher) retire(f *follower) {
	if f.unsettled > 0 {
		return
	}
	if f.advance(); !f.matched && (f.finished || f.ignored) {
		w.close(f)
		delete(w.followers, f.saved.identity)
		w.dirty = true
	} else if w.opened >= w.maxOpen && f.matched {
		w.close(f)
	}
}

var errReplaced = errors.New("another file has taken its name")

func (w *watcher) open(path string, id identity) (*os.File, error) {
	file, err := openBlocking(path)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || identify(info) != id {
		return nil, errors.Join(cmp.Or(err, errReplaced), file.Close())
	}
	w.opened++
	return file, nil
}

func (w *watcher) close(f *follower) {
	if f.file != nil {
		_ = f.file.Close() // it was only read
		f.file, w.opened = nil, w.opened-1
	}
}

func (w *watcher) complain(path string, err error) {
	if !w.complained[path] && len(w.complained) < 1<<12 {
		w.complained[path] = true
		w.component.Log.Error("cannot read this, and will keep trying", "path", path, "error", cause(err))
	}
}

func (w *watcher) save() error {
	w.saving.Lock()
	defer w.saving.Unlock()
	var records []record
	var dirty bool
	w.locked(func() {
		if dirty, w.dirty = w.dirty, false; !dirty {
			return
		}
		records = slices.Clone(w.parked)
		for _, f := range w.followers {
			if f.advance(); !f.ignored {
				records = append(records, f.saved)
			}
		}
	})
	if !dirty {
		return nil
	}
	err := saveCheckpoint(w.checkpointPath, records)
	if err != nil {
		w.locked(func() { w.dirty = true })
	} else {
		w.component.Recovered()
	}
	return err
}

// Keeps implements state.Keeper.
func (*watcher) Keeps() state.Kind { return state.Positions }
