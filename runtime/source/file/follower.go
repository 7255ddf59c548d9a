package file

import (
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

var errTruncated = errors.New("the file was truncated")

// follower reads one file's content, for as long as that only grows.
type follower struct {
	// The watcher's lock guards these.
	saved record
	// delivered is ahead of saved until the next checkpoint.
	delivered driver.Position
	file      *os.File
	// seen marks what has been read.
	seen mark
	// size and modified are as of the last turn; changed is when they last differed.
	size              int64
	modified, changed time.Time
	// unsettled counts the turns that are queued, in progress or not yet delivered.
	unsettled                 int
	queued, matched, finished bool
	// ignored is set if routing discards the file.
	ignored bool
	// isPacked says that offsets in the text are not those in the file, and isArchive that it is compressed.
	isPacked, isArchive bool
	lane                *lane

	// These belong to the lane's goroutine.
	stream driver.Stream
	// taken is how much unpacked text the stream has been given.
	taken int64
	kind  unpack.Kind
}

func newFollower(saved record, file *os.File) *follower {
	f := &follower{saved: saved, file: file, seen: saved.Mark, size: -1, changed: time.Now(), taken: saved.Offset}
	f.delivered = driver.Position{Offset: saved.Offset, Line: max(saved.Line, 1), Preamble: string(saved.Preamble)}
	return f
}

// read gives the stream what the file has up to a size. last says that no more is expected.
func (w *watcher) read(ctx context.Context, f *follower, file *os.File, size int64, last bool) error {
	if !f.seen.holds(file) {
		return errTruncated
	}
	if f.kind == unpack.Undecided {
		var head [4]byte
		n, _ := file.ReadAt(head[:], 0) // a short file gives fewer
		if f.kind = unpack.Detect(head[:n]); f.kind == unpack.Undecided && (!last || n == 0) {
			return nil
		}
		w.locked(func() { f.isPacked, f.isArchive = f.kind > unpack.Plain, f.kind.IsCompressed() })
	}
	if f.isPacked {
		return w.readPacked(ctx, f, file, size, last)
	}
	err := f.stream.ReadSome(ctx, growth{w, f, file, size})
	if err == nil && last {
		f.stream.Finish()
	}
	return err
}

// growth reads what has been appended to a plain file, and fails if the rest has changed meanwhile.
type growth struct {
	watcher *watcher
	*follower
	from *os.File
	end  int64
}

func (g growth) Read(p []byte) (int, error) {
	if g.taken >= g.end {
		return 0, io.EOF
	}
	n, err := g.from.ReadAt(p[:min(int64(len(p)), g.end-g.taken)], g.taken)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	seen, markErr := markOf(g.from, g.taken+int64(n))
	if err != nil || markErr != nil || !g.seen.holds(g.from) {
		return 0, errTruncated
	}
	g.taken += int64(n)
	g.watcher.locked(func() { g.seen = seen })
	return n, nil
}

// readPacked unpacks from the start each time, since a decoder cannot wait for more.
func (w *watcher) readPacked(ctx context.Context, f *follower, file *os.File, size int64, last bool) error {
	if f.kind == unpack.UTF16 {
		size &^= 1
	}
	seen, err := markOf(file, size)
	var isDone bool
	if w.locked(func() { isDone, f.seen = f.saved.Whole && f.saved.Mark == seen, seen }); err != nil || isDone {
		return err
	}
	text := unpack.NewReader(io.NewSectionReader(file, 0, size))
	defer text.Close()
	if _, err = io.CopyN(io.Discard, text, f.taken); err == nil {
		var more atomic.Int64
		err = f.stream.ReadSome(ctx, counting{text, &more})
		f.taken += more.Load()
	}
	switch damage, damaged := errors.AsType[*unpack.DamageError](err); {
	case damaged && damage.IsTruncation() && !last:
		return nil
	case damaged:
		f.stream.Abort(damage.Error())
	case err != nil:
		return err
	case f.kind == unpack.UTF16 && !last:
		return nil
	default:
		f.stream.Finish()
	}
	f.stream.AfterDelivery(func() { w.locked(func() { f.saved.Whole, f.saved.Mark, w.dirty = true, seen, true }) })
	return nil
}

type counting struct {
	io.Reader
	count *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// advance brings saved up to what is delivered. The caller holds the lock.
func (f *follower) advance() {
	if f.delivered.Offset == f.saved.Offset || f.file == nil {
		return
	}
	at, err := f.seen, error(nil)
	if !f.isPacked {
		at, err = markOf(f.file, f.delivered.Offset)
	}
	// After a truncation the old record stays, which no longer fits the file.
	if err == nil && f.seen.holds(f.file) {
		f.saved.Whole = f.saved.Whole && f.saved.Mark == at
		f.saved.Offset, f.saved.Line, f.saved.Preamble, f.saved.Mark = f.delivered.Offset, f.delivered.Line, []byte(f.delivered.Preamble), at
	}
}
