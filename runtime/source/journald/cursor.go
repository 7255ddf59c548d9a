package journald

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/state"
)

// cursor is the address of an entry: s=SERIES;i=NUMBER;b=BOOT;m=UPTIME;t=TIME;x=HASH. The numbers of a series, which
// systemd calls a sequence, rise across its files whatever the clock does.
type cursor string

// newCursor gives a cursor without times, so that journalctl seeks by the number alone.
func newCursor(series string, number uint64) cursor {
	return cursor(fmt.Sprintf("s=%s;i=%x", series, number))
}

// place gives a cursor's series and number. The series is "" for a cursor of another form.
func (c cursor) place() (series string, number uint64) {
	series, rest, _ := strings.Cut(string(c), ";i=")
	digits, _, _ := strings.Cut(rest, ";")
	number, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return "", 0
	}
	return strings.TrimPrefix(series, "s="), number
}

// positions has the number of an entry for each series.
type positions map[string]uint64

// saveInterval is the least time between two saves, and so about how much a kill repeats.
const saveInterval = 250 * time.Millisecond

// bookmark keeps, in the state folder, the positions up to which everything is delivered.
type bookmark struct {
	host  *driver.Host
	moved chan struct{}

	// mu guards delivered, and is never held while the disk is used.
	mu        sync.Mutex
	delivered positions

	// saving guards the rest.
	saving sync.Mutex
	file   *state.Journal
	saved  positions
}

func newBookmark(h *driver.Host) *bookmark {
	path := filepath.Join(h.State.DirOf(h.Name), "journal"+state.PositionsEnding)
	return &bookmark{host: h, moved: make(chan struct{}, 1), file: state.NewJournal(path, "journald", 1)}
}

// load gives no positions if the file is damaged, so that entries are repeated and not lost.
func (b *bookmark) load() (last positions, isFirstStart bool, err error) {
	last = positions{}
	_, err = os.Stat(b.file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return last, true, nil
	}
	err = b.file.Read(b.host.Component, func(section []byte) bool {
		cursors, isPositions := strings.CutPrefix(string(section), sectionPrefix)
		if !isPositions {
			return false
		}
		clear(last)
		for text := range strings.FieldsSeq(cursors) {
			series, number := cursor(text).place()
			last[series] = number
		}
		return true
	})
	return last, false, err
}

// sectionPrefix comes before a cursor for each series. It keeps a section from being empty.
const sectionPrefix = "after "

// begin sets all positions and saves them.
func (b *bookmark) begin(start positions) error {
	b.change(func() { b.delivered = maps.Clone(start) })
	return b.save()
}

func (b *bookmark) move(series string, number uint64) {
	b.change(func() { b.delivered[series] = number })
}

func (b *bookmark) forget(series string) {
	b.change(func() { delete(b.delivered, series) })
}

// change edits the delivered positions, and wakes keepSaved. It does not wait for the disk.
func (b *bookmark) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	select {
	case b.moved <- struct{}{}:
	default:
	}
}

func (b *bookmark) save() error {
	b.saving.Lock()
	defer b.saving.Unlock()
	b.mu.Lock()
	delivered := maps.Clone(b.delivered)
	b.mu.Unlock()
	if delivered == nil || b.saved != nil && maps.Equal(delivered, b.saved) {
		return nil
	}
	section := []byte(sectionPrefix)
	for series, number := range delivered {
		section = fmt.Appendf(section, "%s; ", newCursor(series, number))
	}
	var err error
	if b.file.NeedsRewrite() {
		err = b.file.Rewrite(func(add func([]byte)) { add(section) })
	} else {
		err = b.file.Append(section)
	}
	if err == nil {
		b.saved = delivered
	}
	return err
}

// keepSaved saves each move until ctx ends.
func (b *bookmark) keepSaved(ctx context.Context) {
	// Saving has a status of its own, so that a successful journalctl does not clear the error of a full disk.
	saving := b.host.NewPart()
	for ctx.Err() == nil {
		select {
		case <-b.moved:
			// Both fail only when ctx ends. The save at the program's exit reports what is left.
			_ = retry.Forever(ctx, saving, b.save)
			_ = retry.Sleep(ctx, saveInterval)
		case <-ctx.Done():
		}
	}
}
