package durable

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// manyFiles is where one flush of a whole file system gets cheaper than a journal commit for each file.
const manyFiles = 32

// flushFor picks the way to sync this many files.
func flushFor(count int) func(*os.File) error {
	if count < manyFiles {
		return syncFile
	}
	flushed := map[uint64]bool{}
	return func(handle *os.File) error {
		info, err := handle.Stat()
		if err != nil {
			return err
		}
		device := info.Sys().(*syscall.Stat_t).Dev
		if flushed[device] {
			return nil
		}
		if !isLocal(handle) {
			return syncFile(handle)
		}
		err = control(handle, unix.Syncfs)
		if err != nil {
			return &fs.PathError{Op: "sync", Path: handle.Name(), Err: err}
		}
		flushed[device] = true
		return nil
	}
}

// isLocal names the file systems on which syncfs is known to reach the disk; through FUSE it does not.
func isLocal(handle *os.File) bool {
	var stat unix.Statfs_t
	if control(handle, func(fd int) error { return unix.Fstatfs(fd, &stat) }) != nil {
		return false
	}
	switch stat.Type {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	}
	return false
}
