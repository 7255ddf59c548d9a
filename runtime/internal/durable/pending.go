// Package durable has the file operations behind the promise that delivered means synced to disk.
package durable

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
)

// Pending is the files and folders that have changed since they were synced. The zero value is empty.
// It is safe for concurrent use, and a Sync holds up no writer.
type Pending struct {
	mu sync.Mutex
	// changed has a handle for each path, which is nil for a folder and may have been closed since.
	changed map[string]*os.File
}

// Wrote notes a write to the file at path. The caller may close the handle without syncing it.
func (p *Pending) Wrote(path string, handle *os.File) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = map[string]*os.File{}
	}
	p.changed[path] = handle
}

// Created notes a new entry in a folder.
func (p *Pending) Created(path string) { p.Wrote(filepath.Dir(path), nil) }

// MakeFolder creates a folder and its parents, closed to other users.
func (p *Pending) MakeFolder(path string) error {
	var missing []string
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, err := os.Stat(dir)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	err := os.MkdirAll(path, 0o750)
	if err != nil {
		return err
	}
	for _, dir := range missing {
		p.Created(dir)
	}
	return nil
}

// Sync makes durable all that was noted before the call.
func (p *Pending) Sync() error {
	p.mu.Lock()
	changed := p.changed
	p.changed = nil
	p.mu.Unlock()
	flush := flushFor(len(changed))
	for path, handle := range changed {
		err := flushPath(path, handle, flush)
		if err != nil {
			p.restore(changed)
			return err
		}
		delete(changed, path)
	}
	return nil
}

// restore puts back what a Sync has not reached.
func (p *Pending) restore(changed map[string]*os.File) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.Copy(changed, p.changed)
	p.changed = changed
}

// SyncFolder makes a folder's entries durable at once.
func SyncFolder(path string) error { return flushPath(path, nil, syncFile) }

func flushPath(path string, handle *os.File, flush func(*os.File) error) error {
	if handle != nil {
		// The handle comes first, since it follows a file that has been renamed.
		err := flush(handle)
		if !errors.Is(err, os.ErrClosed) {
			return err
		}
	}
	handle, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil // removed by someone else, or a drop folder that cannot be read
	}
	if err != nil {
		return err
	}
	return errors.Join(flush(handle), handle.Close())
}

// syncFile syncs a file. It ignores the errors of a file system that does not support that, as some do not for folders.
func syncFile(handle *os.File) error {
	err := handle.Sync()
	if !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Replace gives a file new content. After a crash it has the old or the new, never a part.
func Replace(path string, content []byte) error {
	folder := filepath.Dir(path)
	err := renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(folder))
	if err != nil {
		return err
	}
	return SyncFolder(folder)
}
