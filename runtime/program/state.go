package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// stateFormat is the version of the state folder's layout and of its dead letters. Checkpoints carry their own.
const stateFormat = "pipec state 1\n"

// lockState creates the state folder, and keeps other processes out of it.
func lockState(dir string) (unlock func(), err error) {
	const advice = "choose another with --state-dir"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the state folder (%s): %w", advice, err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the state folder (%s): %w", advice, err)
	}
	if !locked {
		return nil, fmt.Errorf("the state folder %s is locked by another process (%s)", dir, advice)
	}
	unlock = func() { _ = lock.Unlock() } // the lock ends with the process anyway
	if err := checkFormat(filepath.Join(dir, "format")); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func checkFormat(path string) error {
	stored, _ := os.ReadFile(path) // if it cannot be read, writing it will say why
	switch {
	case string(stored) == stateFormat:
		return nil
	case strings.HasPrefix(stateFormat, string(stored)): // new, or cut short
		return os.WriteFile(path, []byte(stateFormat), 0o600)
	}
	return fmt.Errorf("%s names a state format that this program does not know", path)
}
