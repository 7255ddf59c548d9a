package summarize

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/flow"
)

// store is one step's checkpoints, a file for each window, in a folder that it shares with the other
// steps of its component.
type store struct {
	component *flow.Component
	id        string
	dir       string
	// latest is the highest number that a window has had.
	latest int64
}

// fileName also matches a checkpoint's replacement in the making, which starts with a dot.
var fileName = regexp.MustCompile(`^(\.?)(.*)\.(\d{1,18})\.summary\d*$`)

func (st *store) nextFile() checkpointFile {
	st.latest++
	return checkpointFile{path: filepath.Join(st.dir, fmt.Sprintf("%s.%d.summary", st.id, st.latest))}
}

// load reads the windows that an earlier run left, oldest first. A component's first step also takes
// those that belong to no step any more, and they come before its own.
func (st *store) load(current *definition) (_ []*window, err error) {
	if st.dir, err = st.component.StateDir(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(st.dir)
	if err != nil {
		return nil, err
	}
	claims := st.component.Claims()
	var windows []*window
	numbers := map[*window]int64{}
	for _, entry := range entries {
		match := fileName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		path, unfinished, own := filepath.Join(st.dir, entry.Name()), match[1] != "", match[2] == st.id
		if !own && (claims[0] != st.id || slices.Contains(claims, match[2])) {
			continue
		}
		if unfinished {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
			continue
		}
		w, err := readCheckpoint(path, st.component.Log)
		if err != nil {
			return nil, fmt.Errorf("cannot read the checkpoint %s (move it away to start without its events): %w", path, err)
		}
		if w.obsolete = !own || !w.equals(current); w.obsolete {
			st.component.Log.Warn("summarize has changed since this checkpoint, so its summaries become dead letters", "file", path)
		}
		if own {
			numbers[w], _ = strconv.ParseInt(match[3], 10, 64) // the pattern admits only what fits
			st.latest = max(st.latest, numbers[w])
		}
		windows = append(windows, w)
	}
	slices.SortStableFunc(windows, func(a, b *window) int { return cmp.Compare(numbers[a], numbers[b]) })
	return windows, nil
}

func (d *definition) equals(other *definition) bool {
	return d.Every == other.Every && slices.EqualFunc(d.By, other.By, slices.Equal) &&
		slices.EqualFunc(d.Aggregates, other.Aggregates, func(a, b Aggregate) bool {
			return a.Func == b.Func && slices.Equal(a.Path, b.Path)
		})
}
