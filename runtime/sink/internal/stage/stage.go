// Package stage gathers events in the state folder, for the sinks that deliver whole files. A staged event counts as
// delivered, so a staged file outlives the program until its sink has sent it on.
package stage

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/durable"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/template"
)

const (
	// maxStaged is how much the open and the sealed objects may have together.
	maxStaged = 1 << 30
	// maxHandles bounds the open files, where the program has descriptors to spare.
	maxHandles = 1024
)

// Config says how a sink stages.
type Config struct {
	// An object is sealed at MaxSize or after MaxWait.
	MaxSize int64
	MaxWait time.Duration
	// FileEnding ends the name of each staged file. Package state tells the kind of a file by it.
	FileEnding string
	// KeyEnding ends each object's key, and so tells its format.
	KeyEnding string
}

// Object is a future file or S3 object. It is "open" while it takes events, and "sealed" once it waits to be sent.
//
// Its staged file has a label on the first line, and then the events, uncompressed. They are compressed in one piece
// when the object is sent, since some readers stop after the first member of a gzip file.
type Object struct {
	prefix string
	file   appendfile.File
	size   int64
	timer  *time.Timer
	// wasRefused says that the destination has refused it.
	wasRefused bool
}

// Path gives the staged file.
func (o *Object) Path() string { return o.file.Path }

// Size gives the length of the staged file.
func (o *Object) Size() int64 { return o.size }

// Stage has a sink's objects in the state folder. Any number may be open, since only the most recently used keep a file
// descriptor.
type Stage struct {
	config  Config
	host    *driver.Host
	dir     string
	pending durable.Pending
	share   budget.Share
	paths   template.Paths
	senders sync.WaitGroup
	// sending shows the senders' errors. It is separate from the sink's own status, which each staged batch resets.
	sending *telemetry.Component
	// refused counts the unsent objects that the destination has refused. While there are any, the sink shows as
	// failing.
	refused atomic.Int64

	mu      sync.Mutex
	changed sync.Cond
	open    map[string]*Object
	handles *simplelru.LRU[*Object, struct{}]
	// sealed wait for a sender.
	sealed []*Object
	// size is the total size of all objects. sealedSize counts only the objects that are being sent or wait to be.
	size, sealedSize int64
	isClosed         bool
}

// Open returns a sink's Stage. The objects that an earlier run left behind are sealed, and so are sent first.
func Open(h *driver.Host, config Config) (*Stage, error) {
	dir, err := h.StateDir()
	if err != nil {
		return nil, err
	}
	s := &Stage{config: config, host: h, dir: dir, share: h.Descriptors.NewShare(), open: map[string]*Object{}}
	s.changed.L = &s.mu
	s.paths.Limit = h.Limits.Paths
	s.sending = h.NewPart()
	s.handles, err = simplelru.NewLRU(maxHandles, s.closeHandle)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), config.FileEnding) {
			s.sealed = append(s.sealed, &Object{file: appendfile.File{Path: filepath.Join(dir, entry.Name())}, size: info.Size()})
			s.size += info.Size()
		}
	}
	s.sealedSize = s.size
	return s, err
}

func (s *Stage) closeHandle(o *Object, _ struct{}) {
	err := o.file.Close()
	if err != nil {
		s.host.Fail(err)
	}
}

// append adds lines to the open object of a prefix.
func (s *Stage) append(ctx context.Context, prefix string, lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.awaitRoom(ctx)
	if err != nil {
		return err
	}
	// An empty stage may use the headroom too, since it has nothing to upload that would free space.
	if s.size > 0 && s.FreeSpace() < int64(len(lines))+budget.DiskHeadroom {
		s.sealAll()
		return fullDisk(syscall.ENOSPC)
	}
	o := s.open[prefix]
	if o == nil {
		o = s.begin(prefix)
	}
	if o.size == 0 {
		lines = append(labelLine(s.keyOf(o)), lines...)
	}
	s.handles.Add(o, struct{}{})
	if s.handles.Len() > s.share.Limit() {
		s.handles.RemoveOldest()
	}
	err = o.file.Append(lines)
	if err != nil {
		s.sealAll() // their upload is what frees the disk
		if budget.IsShortage(err) && !budget.IsDescriptorShortage(err) {
			return fullDisk(err)
		}
		return err
	}
	o.size += int64(len(lines))
	s.size += int64(len(lines))
	if o.size >= s.config.MaxSize {
		s.seal(o)
	}
	return nil
}

func fullDisk(cause error) error {
	return fmt.Errorf("cannot stage objects: check that the destination takes them, and the size of the state folder's volume: %w", cause)
}

// Dir gives the folder of the staged files.
func (s *Stage) Dir() string { return s.dir }

// FreeSpace gives the room that is left in Dir.
func (s *Stage) FreeSpace() int64 { return budget.FreeDisk(s.dir) }

// awaitRoom waits until the staged objects are within maxStaged. If open objects take most of that, it seals the
// largest early, since only sending frees room. The caller holds the lock.
func (s *Stage) awaitRoom(ctx context.Context) error {
	for s.size > maxStaged && s.sealedSize < maxStaged/8 {
		s.seal(s.largest())
	}
	if s.size <= maxStaged {
		return nil
	}
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	for s.size > maxStaged && s.sealedSize > 0 && ctx.Err() == nil {
		s.changed.Wait()
	}
	return ctx.Err()
}

func (s *Stage) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *Stage) begin(prefix string) *Object {
	name := fmt.Sprintf("%s-%.16s", time.Now().UTC().Format("20060102T150405Z"), rand.Text())
	o := &Object{prefix: prefix}
	o.file = appendfile.File{Path: filepath.Join(s.dir, name+s.config.FileEnding), Mode: 0o600, Mend: appendfile.EndLine, Pending: &s.pending}
	o.timer = time.AfterFunc(s.config.MaxWait, func() { s.update(func() { s.seal(o) }) })
	s.open[prefix] = o
	return o
}

func (s *Stage) keyOf(o *Object) string {
	return o.prefix + strings.TrimSuffix(filepath.Base(o.file.Path), s.config.FileEnding) + s.config.KeyEnding
}

func (s *Stage) largest() (largest *Object) {
	for _, o := range s.open {
		if largest == nil || o.size > largest.size {
			largest = o
		}
	}
	return largest
}

// seal hands an open object to the senders. The caller holds the lock.
func (s *Stage) seal(o *Object) {
	if s.open[o.prefix] != o {
		return
	}
	delete(s.open, o.prefix)
	o.timer.Stop()
	s.handles.Remove(o)
	s.sealed = append(s.sealed, o)
	s.sealedSize += o.size
	s.changed.Broadcast()
}

func (s *Stage) sealAll() {
	for _, o := range s.open {
		s.seal(o)
	}
}

// Sync makes the staged lines durable.
func (s *Stage) Sync() error { return s.pending.Sync() }

// Close says that no lines follow, and waits until all objects are sent.
func (s *Stage) Close() error {
	s.update(func() {
		s.sealAll()
		s.isClosed = true
	})
	s.senders.Wait()
	return s.Sync()
}

// next waits for a sealed object. The caller must pass it to done or to postpone. After Close, next gives nil if none
// is left.
func (s *Stage) next() *Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.sealed) == 0 {
		if s.isClosed {
			return nil
		}
		s.changed.Wait()
	}
	o := s.sealed[0]
	s.sealed = s.sealed[1:]
	return o
}

// postpone puts an object from next behind those that wait, and reports whether there are any.
func (s *Stage) postpone(o *Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sealed) == 0 {
		return false
	}
	s.sealed = append(s.sealed, o)
	return true
}

func (s *Stage) done(o *Object) {
	s.update(func() {
		s.size -= o.size
		s.sealedSize -= o.size
	})
}
