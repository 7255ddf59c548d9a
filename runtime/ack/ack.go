// Package ack tracks when some input has been delivered everywhere, so that its source can acknowledge it.
package ack

import (
	"sync"
	"sync/atomic"
)

// Ack is a reference count with a callback. Each count is called a branch: a batch, sink or step that has still to
// deliver a part of the input. An Ack never fails: a bad event becomes a dead letter, and what a program could not
// deliver before it exits stays unacknowledged. The methods of a nil Ack do nothing.
type Ack struct {
	owed atomic.Int32
	done func()
}

// New returns an Ack with one branch, the caller's. done runs when the last branch is settled.
func New(done func()) *Ack {
	a := &Ack{done: done}
	a.owed.Store(1)
	return a
}

// Retain adds a branch, and returns a.
func (a *Ack) Retain() *Ack {
	if a != nil {
		a.owed.Add(1)
	}
	return a
}

// Settle ends a branch.
func (a *Ack) Settle() {
	if a == nil {
		return
	}
	owed := a.owed.Add(-1)
	switch {
	case owed == 0:
		a.done()
	case owed < 0:
		panic("ack: settled twice")
	}
}

// Sequence makes Acks that complete in the order in which they were made, whatever the order of settling. A file's
// checkpoint or a Kafka offset needs that, since it stands for everything before it.
type Sequence struct {
	mu    sync.Mutex
	queue []*sequenced
}

type sequenced struct {
	settled bool
	done    func()
}

// Next returns an Ack whose done runs once it and all earlier ones are settled.
func (s *Sequence) Next(done func()) *Ack {
	entry := &sequenced{done: done}
	s.mu.Lock()
	s.queue = append(s.queue, entry)
	s.mu.Unlock()
	return New(func() { s.settle(entry) })
}

func (s *Sequence) settle(entry *sequenced) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry.settled = true
	for len(s.queue) > 0 && s.queue[0].settled {
		s.queue[0].done()
		s.queue[0] = nil
		s.queue = s.queue[1:]
	}
}
