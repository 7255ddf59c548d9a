package file

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
)

// lane is one reader, with the files that wait for a turn. A file keeps its lane, and so its order.
type lane struct {
	reader driver.Reader
	queue  []*follower
	wake   chan struct{}
}

// enqueue gives a file a turn. The caller holds the lock.
func (w *watcher) enqueue(f *follower) {
	if f.queued || f.ignored {
		return
	}
	if f.lane == nil {
		f.lane, w.assigned = w.lanes[w.assigned%len(w.lanes)], w.assigned+1
	}
	f.queued, f.unsettled, f.lane.queue = true, f.unsettled+1, append(f.lane.queue, f)
	select {
	case f.lane.wake <- struct{}{}:
	default:
	}
}

func (w *watcher) serve(ctx context.Context, l *lane) {
	for ctx.Err() == nil {
		var f *follower
		w.locked(func() {
			if len(l.queue) > 0 {
				f, l.queue = l.queue[0], l.queue[1:]
				f.queued = false
			}
		})
		if f != nil {
			w.turn(ctx, f)
			continue
		}
		select {
		case <-l.wake:
		case <-ctx.Done():
		}
	}
}

// turn reads a file up to the size that it has now, so that a busy one does not starve the others.
func (w *watcher) turn(ctx context.Context, f *follower) {
	settle := func() { w.locked(func() { f.unsettled-- }) }
	file, size, last, err := w.begin(f)
	if f.stream == nil {
		settle()
	} else {
		defer f.stream.AfterDelivery(settle)
	}
	if file != nil {
		err = w.read(ctx, f, file, size, last)
		f.taken -= int64(f.stream.Pause())
	}
	switch {
	case errors.Is(err, errTruncated):
		w.restart(f)
	case err != nil && ctx.Err() == nil:
		w.locked(func() {
			w.complain(f.saved.Path, err)
			f.size, f.finished = -1, last
		})
	}
}

// begin opens what a turn needs. It gives no file if there is nothing to read.
func (w *watcher) begin(f *follower) (file *os.File, size int64, last bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.followers[f.saved.identity] != f {
		return nil, 0, false, nil
	}
	if f.stream == nil {
		if f.stream = f.lane.reader.Open(originOf(f.saved.Name, true)); f.stream == nil {
			f.ignored = true
			w.close(f)
			return nil, 0, false, nil
		}
		f.stream.Resume(f.delivered, func(at driver.Position) { w.locked(func() { f.delivered, w.dirty = at, true }) })
	}
	if f.file == nil {
		if f.file, err = w.open(f.saved.Path, f.saved.identity); err != nil {
			return nil, 0, !f.matched, err
		}
	}
	info, err := f.file.Stat()
	if err != nil {
		return nil, 0, !f.matched, err
	}
	if info.Size() != f.size || !info.ModTime().Equal(f.modified) {
		f.size, f.modified, f.changed = info.Size(), info.ModTime(), time.Now()
	}
	f.finished = w.hasEnded(f)
	return f.file, f.size, f.finished, nil
}

// restart reads a truncated file from its start. If it was copied first, the old follower goes on in the copy.
func (w *watcher) restart(old *follower) {
	if w.truncations.Add(1) {
		w.component.Log.Info("a file was truncated or replaced, so it is read from its start", "path", old.saved.Name)
	}
	var copied bool
	w.locked(func() {
		path := old.saved.Path
		fresh := newFollower(record{identity: old.saved.identity, Name: path, Path: path}, old.file)
		fresh.matched, fresh.lane = old.matched, old.lane
		w.followers[fresh.saved.identity], old.file, old.matched, w.dirty = fresh, nil, false, true
		if copied = w.moveToCopy(old); copied {
			w.enqueue(old)
		}
		w.enqueue(fresh)
	})
	if !copied {
		old.stream.Finish()
	}
}
