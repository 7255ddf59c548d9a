package flow

import (
	"sync"
)

// turnstile lets workers send in the order in which they took their input.
type turnstile struct {
	mu              sync.Mutex
	changed         sync.Cond
	issued, serving uint64
}

func newTurnstile() *turnstile {
	t := new(turnstile)
	t.changed.L = &t.mu
	return t
}

// ticket is a place in a turnstile's line. The zero ticket never waits.
type ticket struct {
	line   *turnstile
	number uint64
}

// issue must be called by one goroutine at a time.
func (t *turnstile) issue() ticket {
	t.issued++
	return ticket{t, t.issued - 1}
}

func (t ticket) wait() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	for t.line.serving != t.number {
		t.line.changed.Wait()
	}
	t.line.mu.Unlock()
}

// leave must follow wait.
func (t ticket) leave() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	t.line.serving++
	t.line.mu.Unlock()
	t.line.changed.Broadcast()
}
