// Package content recognises what a file holds, whatever its name is and whether or not it is compressed.
package content

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Identity tells files apart whatever their names, for as long as they exist.
type Identity struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

// Identify gives the Identity of a file.
func Identify(info fs.FileInfo) Identity {
	stat := info.Sys().(*syscall.Stat_t)
	return Identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}

// ErrChanged says that a file has been moved, truncated or replaced since it was last looked at.
var ErrChanged = errors.New("the file has been moved, truncated or replaced")

// Open opens the regular file with an Identity. It gives ErrChanged if that is no longer at the path.
func Open(path string, id Identity) (*os.File, error) {
	// A FIFO may have taken the name, and opening that would wait for a writer.
	file, err := open(path, unix.O_NONBLOCK)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil, ErrChanged
	} else if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil || Identify(info) != id || !info.Mode().IsRegular() {
		_ = file.Close() // it was not even read
		return nil, cmp.Or(err, ErrChanged)
	}
	return file, nil
}

// OpenBlocking is os.Open without the poller, which costs several system calls and sets the blocking mode.
func OpenBlocking(path string) (*os.File, error) { return open(path, 0) }

func open(path string, flags int) (*os.File, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOCTTY|flags, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}
