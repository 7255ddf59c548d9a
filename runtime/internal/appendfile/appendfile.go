// Package appendfile appends records to a path that others may rotate, truncate or append to as well.
package appendfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// Mender makes a file of this size end where a record can begin. Its writes to the handle append.
type Mender func(handle *os.File, size int64) error

// EndLine is the Mender for plain text: it ends a half-written line.
func EndLine(handle *os.File, size int64) error {
	if size == 0 {
		return nil
	}
	var last [1]byte
	_, err := handle.ReadAt(last[:], size-1)
	if err != nil || last[0] == '\n' {
		return err
	}
	_, err = handle.WriteString("\n")
	return err
}

// File is a path to append to. It opens on first use, and again after an error or Close. One goroutine
// may use it at a time; several Files may have one path.
type File struct {
	Path string
	// Mode is for a file that does not exist.
	Mode fs.FileMode
	Mend Mender
	// Pending is told of each file and folder that needs a sync.
	Pending *durable.Pending

	handle *os.File
	info   fs.FileInfo
	// end is the size at which the file was last known to be whole.
	end int64
}

// Prepare creates and mends the file, so that a mistake shows early. It does not wait for a FIFO's reader.
func (f *File) Prepare() error {
	info, err := os.Stat(f.Path)
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil
	}
	return f.Append(nil)
}

// Append adds whole records with one write. If that fails, a regular file keeps none of them.
func (f *File) Append(records []byte) error {
	err := f.follow()
	switch {
	case err != nil:
	case f.isStream():
		err = f.appendToStream(records)
		if err != nil {
			// A stream cannot take back the part that it got, so a retry would break a record.
			err = driver.Fatal{Cause: err}
		}
	default:
		err = f.appendToRegular(records)
	}
	if err != nil {
		_ = f.Close() // the first error says more
	}
	return err
}

// follow makes sure that the handle is open on the file which is now at the path, also after a rotation.
func (f *File) follow() error {
	if f.handle != nil && f.isStandard() {
		return nil
	}
	info, err := os.Stat(f.Path)
	if f.handle != nil {
		if err == nil && os.SameFile(info, f.info) {
			return nil
		}
		// Pending is about to lose sight of the old file, since it goes by path.
		if !f.isStream() {
			err := f.handle.Sync()
			if err != nil {
				return err
			}
		}
		err := f.Close()
		if err != nil {
			return err
		}
	}
	f.handle, err = f.open(info)
	if err != nil {
		return err
	}
	f.end = -1
	f.info, err = f.handle.Stat()
	return err
}

// open opens the path. info describes what is there, and is nil if that is not known.
func (f *File) open(info fs.FileInfo) (*os.File, error) {
	if f.isStandard() {
		return standardStream(f.Path), nil
	}
	if info != nil && !info.Mode().IsRegular() {
		return openStream(f.Path, info)
	}
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	handle, err := os.OpenFile(f.Path, flags, f.Mode)
	if errors.Is(err, fs.ErrNotExist) {
		err = f.Pending.MakeFolder(filepath.Dir(f.Path))
		if err == nil {
			handle, err = os.OpenFile(f.Path, flags, f.Mode)
		}
	}
	// A new file needs its folder synced. So does an empty one, which a rotation may just have made.
	if err == nil && (info == nil || info.Size() == 0) {
		f.Pending.Created(f.Path)
	}
	return handle, err
}

func (f *File) appendToRegular(records []byte) error {
	// Without the lock, another writer's record in progress would look like a cut one.
	durable.Lock(f.handle)
	defer durable.Unlock(f.handle)
	size, err := f.size()
	if err == nil && size != f.end {
		err = f.Mend(f.handle, size)
		if err == nil {
			size, err = f.size()
		}
	}
	f.end = size
	if err != nil || len(records) == 0 {
		return err
	}
	written, err := f.handle.Write(records)
	f.end += int64(written)
	if err == nil {
		f.Pending.Wrote(f.Path, f.handle)
	} else if now, _ := f.size(); written > 0 && now == f.end {
		_ = f.handle.Truncate(size) // otherwise the next write mends it
	}
	return err
}

func (f *File) size() (int64, error) { return f.handle.Seek(0, io.SeekEnd) }

// Close frees the handle. What was written stays Pending.
func (f *File) Close() error {
	handle := f.handle
	f.handle = nil
	if handle == nil || f.isStandard() {
		return nil
	}
	return handle.Close()
}
