package appendfile

import (
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// isStream reports whether the open file can only be written to: not read back, mended or truncated.
func (f *File) isStream() bool { return f.isStandard() || !f.info.Mode().IsRegular() }

func (f *File) isStandard() bool { return standardStream(f.Path) != nil }

// standardStream gives the process's own handle for a name of stdout or stderr. A second one would not
// take turns with its other users, and cannot be had at all for a socket.
func standardStream(path string) *os.File {
	switch path {
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return os.Stdout
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return os.Stderr
	}
	return nil
}

// openStream waits for the reader of a FIFO, but not for the carrier of a terminal.
func openStream(path string, info fs.FileInfo) (*os.File, error) {
	flags := os.O_WRONLY | syscall.O_NOCTTY
	if info.Mode()&fs.ModeCharDevice != 0 {
		flags |= syscall.O_NONBLOCK
	}
	return os.OpenFile(path, flags, 0)
}

func (f *File) appendToStream(records []byte) error {
	if len(records) == 0 {
		return nil
	}
	turn := turnFor(f.info)
	turn.Lock()
	defer turn.Unlock()
	_, err := f.handle.Write(records)
	if err == nil && f.info.Mode().IsRegular() {
		f.Pending.Wrote(f.Path, f.handle)
	}
	return err
}

// turns has a *sync.Mutex for each stream of the process, since a pipe mixes long writes from two handles.
var turns sync.Map

func turnFor(info fs.FileInfo) *sync.Mutex {
	stat := info.Sys().(*syscall.Stat_t)
	turn, _ := turns.LoadOrStore(syscall.Stat_t{Dev: stat.Dev, Ino: stat.Ino}, new(sync.Mutex))
	return turn.(*sync.Mutex)
}
