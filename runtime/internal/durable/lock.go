package durable

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Lock waits for a file's advisory lock, which ends with Unlock, the handle or the process. On a file
// system without locks it does nothing.
func Lock(handle *os.File) { _ = flock(handle, unix.LOCK_EX) }

// Unlock undoes Lock.
func Unlock(handle *os.File) { _ = flock(handle, unix.LOCK_UN) }

func flock(handle *os.File, how int) error {
	return control(handle, func(fd int) error { return unix.Flock(fd, how) })
}

// control makes a system call on a handle that another goroutine may close.
func control(handle *os.File, call func(fd int) error) error {
	raw, err := handle.SyscallConn()
	if err != nil {
		return err
	}
	closedErr := raw.Control(func(fd uintptr) {
		err = call(int(fd))
		for errors.Is(err, unix.EINTR) {
			err = call(int(fd))
		}
	})
	if closedErr != nil {
		return os.ErrClosed
	}
	return err
}
