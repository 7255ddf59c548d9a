package simulation

import (
	"io"
	"sync"
	"syscall"
	"time"
)

// disk is a spool.Disk in memory.
type disk struct {
	capacity int64
	// hidesFree makes a full disk known only by a write that fails, as a quota does.
	hidesFree bool
	durable   ledger

	mu       sync.Mutex
	files    map[string][]byte
	unsynced []int
}

func (d *disk) used() (bytes int64) {
	for _, content := range d.files {
		bytes += int64(len(content))
	}
	return bytes
}

func (d *disk) List() (map[string]int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	sizes := map[string]int64{}
	for name, content := range d.files {
		sizes[name] = int64(len(content))
	}
	return sizes, nil
}

func (d *disk) Append(name string, bytes []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.used()+int64(len(bytes)) > d.capacity {
		return syscall.ENOSPC
	}
	d.files[name] = append(d.files[name], bytes...)
	d.unsynced = append(d.unsynced, idsIn(string(bytes))...)
	return nil
}

func (d *disk) Sync() error {
	d.mu.Lock()
	written := d.unsynced
	d.unsynced = nil
	d.mu.Unlock()
	time.Sleep(time.Millisecond)
	d.durable.add(written...)
	return nil
}

func (d *disk) ReadAt(name string, p []byte, offset int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if offset+int64(len(p)) > int64(len(d.files[name])) {
		return io.ErrUnexpectedEOF
	}
	copy(p, d.files[name][offset:])
	return nil
}

func (d *disk) Overwrite(name string, bytes []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.used()+int64(len(bytes)-len(d.files[name])) > d.capacity {
		return syscall.ENOSPC
	}
	d.files[name] = bytes
	return nil
}

func (d *disk) Remove(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.files, name)
	return nil
}

func (d *disk) Free() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hidesFree {
		return 1 << 40
	}
	return d.capacity - d.used()
}
