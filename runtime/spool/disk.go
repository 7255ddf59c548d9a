package spool

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// Disk is the folder of one buffer. One goroutine may write segments, and one may read them.
type Disk interface {
	// List gives the size of each file.
	List() (map[string]int64, error)
	// Append adds to a file, and creates it if need be. If the disk is full, none of the bytes stay in the file.
	Append(name string, bytes []byte) error
	// Sync makes durable all that was appended.
	Sync() error
	// ReadAt fills p from a file.
	ReadAt(name string, p []byte, offset int64) error
	// Overwrite durably replaces the start of a file, which takes no new space once the file exists.
	Overwrite(name string, bytes []byte) error
	Remove(name string) error
	// Free gives how many bytes the file system has left.
	Free() int64
}

// folder is the Disk in the state folder.
type folder struct {
	path             string
	pending          durable.Pending
	writing, reading handle
}

func (f *folder) List() (map[string]int64, error) {
	entries, err := os.ReadDir(f.path)
	sizes := map[string]int64{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}

func (f *folder) Append(name string, bytes []byte) error {
	path := filepath.Join(f.path, name)
	file, isNew, err := f.writing.open(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	if err != nil {
		return err
	}
	if isNew {
		f.pending.Created(path)
	}
	written, err := file.Write(bytes)
	if err == nil {
		f.pending.Wrote(path, file)
		return nil
	}
	undoErr := takeBack(file, written)
	if undoErr != nil {
		// The cause is not wrapped, so that this never counts as a shortage that a retry could cure.
		return errors.New("cannot take back a part of a frame: " + undoErr.Error())
	}
	return err
}

// takeBack removes the bytes of a partial write from the end of a file.
func takeBack(file *os.File, written int) error {
	info, err := file.Stat()
	if err != nil || written == 0 {
		return err
	}
	return file.Truncate(info.Size() - int64(written))
}

func (f *folder) Sync() error { return f.pending.Sync() }

func (f *folder) ReadAt(name string, p []byte, offset int64) error {
	file, _, err := f.reading.open(filepath.Join(f.path, name), os.O_RDONLY)
	if err == nil {
		_, err = file.ReadAt(p, offset)
	}
	return err
}

func (f *folder) Overwrite(name string, bytes []byte) error {
	file, err := os.OpenFile(filepath.Join(f.path, name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(bytes)
	return errors.Join(err, file.Sync(), file.Close())
}

// Remove closes the file first, since the space of an open one does not come back.
func (f *folder) Remove(name string) error {
	path := filepath.Join(f.path, name)
	f.writing.closeIf(path)
	f.reading.closeIf(path)
	err := os.Remove(path)
	if !os.IsNotExist(err) {
		return err
	}
	return nil
}

func (f *folder) Free() int64 { return budget.FreeDisk(f.path) }

// handle caches one open file: the last that open was called for.
type handle struct {
	mu   sync.Mutex
	file *os.File
}

func (h *handle) open(path string, flags int) (_ *os.File, isNew bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file != nil && h.file.Name() == path {
		return h.file, false, nil
	}
	h.close()
	h.file, err = os.OpenFile(path, flags, 0o600)
	return h.file, true, err
}

func (h *handle) closeIf(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.file != nil && h.file.Name() == path {
		h.close()
	}
}

func (h *handle) close() {
	if h.file != nil {
		_ = h.file.Close() // Sync opens what was written again, and tells of any error
		h.file = nil
	}
}
