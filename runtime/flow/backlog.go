package flow

import (
	"container/list"
	"sync"
	"time"
)

// backlog has the times at which a source's unacknowledged batches were read, oldest first.
type backlog struct {
	mu    sync.Mutex
	times list.List
}

// track gives the Ack that takes the place of one.
func (l *backlog) track(ack *Ack) *Ack {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.times.PushBack(time.Now())
	return NewAck(func() {
		l.mu.Lock()
		l.times.Remove(entry)
		l.mu.Unlock()
		ack.Settle()
	})
}

func (l *backlog) age() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if oldest := l.times.Front(); oldest != nil {
		return time.Since(oldest.Value.(time.Time))
	}
	return 0
}
