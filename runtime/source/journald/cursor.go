package journald

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/state"
)

// cursor is the address of an entry: s=SERIES;i=NUMBER;b=BOOT;m=UPTIME;t=TIME;x=HASH. A journal numbers the entries
// of a series without gaps, across its files.
type cursor string

// place gives a cursor's series and number. The series is "" for a cursor of another form.
func (c cursor) place() (series string, number uint64) {
	series, rest, _ := strings.Cut(string(c), ";i=")
	digits, _, _ := strings.Cut(rest, ";")
	number, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return "", 0
	}
	return series, number
}

// isSameEntry leaves out the place, which may change when journald moves its entries from /run to /var.
func (c cursor) isSameEntry(other cursor) bool {
	_, identity, hasIdentity := strings.Cut(string(c), ";b=")
	return c == other || hasIdentity && strings.HasSuffix(string(other), ";b="+identity)
}

// saveInterval is the least time between two saves, and so about how much a kill repeats.
const saveInterval = 250 * time.Millisecond

// bookmark keeps, in the state folder, the cursor up to which everything is delivered.
type bookmark struct {
	host      *driver.Host
	delivered atomic.Pointer[cursor]
	moved     chan struct{}

	// mu guards the rest.
	mu    sync.Mutex
	file  *state.Journal
	saved *cursor
}

func newBookmark(h *driver.Host) *bookmark {
	path := filepath.Join(h.State.DirOf(h.Name), "journal"+state.PositionsEnding)
	return &bookmark{host: h, moved: make(chan struct{}, 1), file: state.NewJournal(path, "journald", 1)}
}

// load gives "" if the file is damaged, so that entries are repeated and not lost.
func (b *bookmark) load() (last cursor, isFirstStart bool, err error) {
	_, err = os.Stat(b.file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", true, nil
	}
	err = b.file.Read(b.host.Component, func(section []byte) bool {
		text, isCursor := strings.CutPrefix(string(section), sectionPrefix)
		if isCursor {
			last = cursor(text)
		}
		return isCursor
	})
	return last, false, err
}

// sectionPrefix keeps the section of an empty cursor from being empty.
const sectionPrefix = "after "

// move does not block.
func (b *bookmark) move(to cursor) {
	b.delivered.Store(&to)
	select {
	case b.moved <- struct{}{}:
	default:
	}
}

func (b *bookmark) save() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delivered := b.delivered.Load()
	if delivered == b.saved {
		return nil
	}
	section := []byte(sectionPrefix + *delivered)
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
	// A part of its own keeps a full disk and a failing journalctl from ending each other's trouble.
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
