package flow

import (
	"sync"
	"sync/atomic"
)

// Ack counts the branches that still owe delivery of some input. It never fails: a bad event becomes a
// dead letter, and what a program could not deliver before it exits stays unacknowledged. A nil Ack
// holds nothing up.
type Ack struct {
	owed atomic.Int32
	done func()
}

// NewAck returns an Ack with one branch, the caller's.
func NewAck(done func()) *Ack {
	a := &Ack{done: done}
	a.owed.Store(1)
	return a
}

// Retain adds a branch.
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
	switch owed := a.owed.Add(-1); {
	case owed == 0:
		a.done()
	case owed < 0:
		panic("flow: an Ack was settled twice")
	}
}

// Sequence makes Acks that complete in the order in which they were made, however they are settled.
// That is what a checkpoint, a committed offset and a suppressed duplicate all wait for.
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
	return NewAck(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for entry.settled = true; len(s.queue) > 0 && s.queue[0].settled; s.queue = s.queue[1:] {
			s.queue[0].done()
			s.queue[0] = nil
		}
	})
}
