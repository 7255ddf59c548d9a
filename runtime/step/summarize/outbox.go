package summarize

import "sync"

// outbox holds closed windows until they are sent, so that a slow target delays neither the clock nor
// the checkpoints.
type outbox struct {
	mu      sync.Mutex
	changed sync.Cond
	windows []*window
	// size is the memory of the windows here, and of those that are reserved but not yet put.
	size  int64
	ended bool
}

func newOutbox() *outbox {
	o := new(outbox)
	o.changed.L = &o.mu
	return o
}

func (o *outbox) update(change func()) {
	o.mu.Lock()
	change()
	o.mu.Unlock()
	o.changed.Broadcast()
}

// reserve counts a window that put will bring.
func (o *outbox) reserve(w *window) { o.update(func() { o.size += w.size.Load() }) }

func (o *outbox) put(w *window) { o.update(func() { o.windows = append(o.windows, w) }) }

// end says that no window follows.
func (o *outbox) end() { o.update(func() { o.ended = true }) }

// drain sends each window, until the end.
func (o *outbox) drain(send func(w *window)) {
	for w := o.oldest(); w != nil; w = o.oldest() {
		send(w)
		o.update(func() {
			o.windows[0] = nil
			o.windows = o.windows[1:]
			o.size -= w.size.Load()
		})
	}
}

func (o *outbox) oldest() *window {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.windows) == 0 {
		if o.ended {
			return nil
		}
		o.changed.Wait()
	}
	return o.windows[0]
}

// waitForRoom is back pressure: it blocks while the windows here take more bytes than there is room for.
func (o *outbox) waitForRoom(room func() int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.size > 0 && o.size > room() {
		o.changed.Wait()
	}
}
