package summarize

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/ack"
	"github.com/pipec-dev/pipec/runtime/state"
)

// restore goes on with the windows that an earlier run left, and sends those whose time is up.
func (s *Summary) restore() error {
	s.shardLocks = make([]paddedMutex, 1)
	if len(s.locks) > 1 {
		s.shardLocks = make([]paddedMutex, shardCount)
	}
	s.journal = state.NewWindowsJournal(filepath.Join(s.component.State.DirOf(s.component.Name), s.config.ID.Name()+state.WindowsEnding))
	own, strays, err := s.component.StateFiles(state.Windows, s.config.ID)
	if err != nil {
		return err
	}
	// The journal comes first, since it says which files of version 1 it has taken in.
	slices.SortStableFunc(own, func(a, b string) int { return cmp.Compare(filepath.Ext(b), filepath.Ext(a)) })
	for _, path := range slices.Concat(own, strays) {
		err = s.restoreFile(path, slices.Contains(own, path))
		if err != nil {
			return err
		}
	}
	if s.timeline == nil {
		key := windowKey{End: s.definition.endOfWindowAt(time.Now().UnixMicro())}
		s.close(func(w *window) bool { return w.windowKey != key })
		s.current = s.open[key]
		if s.current == nil {
			s.current = s.openWindow(key)
		}
	}
	return nil
}

// restoreFile takes over the windows of a state file. isOwn is false for the file of a step that the spec no longer has.
func (s *Summary) restoreFile(path string, isOwn bool) error {
	if filepath.Ext(path) == state.WindowEnding {
		return s.restoreVersion1(path, isOwn)
	}
	l := &loader{
		header:   header{definition: *s.definition},
		shards:   len(s.shardLocks),
		ledger:   s.component.State.NewLedger(),
		timeline: newTimeline(s.config.Every, s.config.Lateness),
		context:  unlimited(),
		byName:   map[string]*window{},
	}
	err := state.NewWindowsJournal(path).Read(s.component.Component, l.section)
	if err != nil {
		return err
	}
	l.windows = slices.DeleteFunc(l.windows, func(w *window) bool { return w.isDelivered.Load() })
	if !isOwn || s.isDurable || !l.header.equals(s.definition) {
		return s.retire(path, l.windows)
	}
	*s.ledger = *l.ledger
	if s.timeline != nil {
		s.timeline = l.timeline
	}
	s.imported = l.header.Imported
	s.isDurable = true
	for _, w := range l.windows {
		s.resume(w)
	}
	return os.Rename(path, s.journal.Path) // the step's name may have changed with the spec
}

func (s *Summary) restoreVersion1(path string, isOwn bool) error {
	name := filepath.Base(path)
	if slices.Contains(s.imported, name) {
		return nil
	}
	w, isDamaged, err := readVersion1(path, len(s.shardLocks))
	if isDamaged {
		s.component.Lost("state_sections", 1, "a state file is damaged, and what is readable of it is used", slog.String("file", path))
	}
	switch {
	case err != nil:
		return err
	case w == nil:
		return os.Remove(path)
	case !isOwn || !w.equals(s.definition):
		return s.retire(path, []*window{w})
	}
	s.imported = append(s.imported, name)
	s.isDurable = true
	s.resume(w)
	s.keeper.Wake()
	return nil
}

func (s *Summary) resume(w *window) {
	w.definition = s.definition
	if w.stage == filling && s.open[w.windowKey] == nil {
		s.adopt(w)
	} else {
		s.queue(w)
	}
}

// retire makes dead letters of windows that no step can go on with, and then removes their file.
func (s *Summary) retire(path string, windows []*window) error {
	if len(windows) == 0 {
		return os.Remove(path)
	}
	s.component.Log.Warn("summarize has changed since this checkpoint, so its summaries become dead letters", "file", path)
	if path == s.journal.Path {
		path = strings.TrimSuffix(path, state.WindowsEnding) + "-" + rand.Text() + state.WindowsEnding
		err := os.Rename(s.journal.Path, path)
		if err != nil {
			return err
		}
	}
	stored := ack.New(func() {
		err := os.Remove(path)
		if err != nil && !os.IsNotExist(err) {
			s.component.Fail(err)
		}
	})
	defer stored.Settle()
	for _, w := range windows {
		w.discard = stored.Retain()
		s.outbox.reserve(w)
		s.outbox.put(w)
	}
	return nil
}
