// Package state manages the state folder. It knows which component keeps what there, so that no saved events are left
// without an owner. It also has the journals in which positions, keys and windows are saved.
package state

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/pipec-dev/pipec/runtime/event"
)

// format is the version of the folder's layout and of its dead letters. Other files carry their own.
const format = "pipec state 1\n"

// ErrLocked says that a folder is in use.
var ErrLocked = errors.New("locked by another process")

// Folder is a program's state folder.
type Folder struct {
	Path   string
	claims map[holding]bool
	// hasLedgers says that the program has a summarize or a deduplicate. Only those need to recognise repeated records.
	hasLedgers bool

	mu     sync.Mutex
	inputs map[string]*event.Input
}

// holding is the state of one kind that one component has.
type holding struct {
	component string
	kind      Kind
}

// NewFolder returns a folder that is not open yet.
func NewFolder(path string) *Folder {
	return &Folder{Path: path, claims: map[holding]bool{}, inputs: map[string]*event.Input{}}
}

// Claim says that a component owns the state of a kind that is stored under its name. It must come before Open.
func (f *Folder) Claim(component string, kind Kind) {
	f.claims[holding{component, kind}] = true
	f.hasLedgers = f.hasLedgers || kind == Windows || kind == Keys
}

// DirOf gives the folder of a component, which may not exist.
func (f *Folder) DirOf(component string) string {
	return filepath.Join(f.Path, url.PathEscape(component))
}

// Changes say what becomes of the state of components that the spec no longer has.
type Changes struct {
	Renamed []Rename
	// Discarded has the components whose unclaimed state is deleted.
	Discarded []string
}

// Rename gives the state of an old component to a new one.
type Rename struct{ Old, New string }

// Open creates the folder, and keeps other processes out of it until unlock. It fails if acknowledged events
// would be stranded there.
func (f *Folder) Open(changes Changes, log *slog.Logger) (unlock func(), err error) {
	const advice = "choose another with --state-dir"
	err = os.MkdirAll(f.Path, 0o700)
	if err != nil {
		return nil, fmt.Errorf("cannot create the state folder (%s): %w", advice, err)
	}
	lock := flock.New(filepath.Join(f.Path, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the state folder (%s): %w", advice, err)
	}
	if !locked {
		return nil, fmt.Errorf("the state folder %s is %w (%s)", f.Path, ErrLocked, advice)
	}
	err = checkFormat(filepath.Join(f.Path, "format"))
	if err == nil {
		err = f.reconcile(changes, log)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil // the lock ends with the process anyway
}

func checkFormat(path string) error {
	stored, _ := os.ReadFile(path) // if it cannot be read, writing it will say why
	switch {
	case string(stored) == format:
		return nil
	case strings.HasPrefix(format, string(stored)): // new, or cut short
		return os.WriteFile(path, []byte(format), 0o600)
	}
	return unknownFormat(path)
}

func unknownFormat(path string) error {
	return fmt.Errorf("%s has a format that this program does not know", path)
}

// Input gives the event.Input with an ID, for the Origin of its records. The ID must stay the same across restarts, so
// the source must save it before it sends the first record. Input gives nil in a program without a Ledger.
func (f *Folder) Input(id string) *event.Input {
	if !f.hasLedgers {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.inputs[id] == nil {
		f.inputs[id] = &event.Input{ID: id}
	}
	return f.inputs[id]
}

// Forget says that no record of an input will come again, not even after a kill.
func (f *Folder) Forget(input *event.Input) {
	if input == nil {
		return
	}
	input.End()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.inputs[input.ID] == input {
		delete(f.inputs, input.ID)
	}
}
