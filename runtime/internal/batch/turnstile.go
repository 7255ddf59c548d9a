package batch

import "sync"

// Turnstile lets workers send in the order in which they took their input. The zero value is ready.
type Turnstile struct {
	mu              sync.Mutex
	changed         sync.Cond
	issued, serving uint64
}

// Ticket is a place in a Turnstile's line. The zero Ticket never waits.
type Ticket struct {
	line   *Turnstile
	number uint64
}

// Issue must be called by one goroutine at a time.
func (t *Turnstile) Issue() Ticket {
	if t.issued == 0 {
		t.changed.L = &t.mu
	}
	t.issued++
	return Ticket{t, t.issued - 1}
}

// Wait returns when all earlier tickets have left.
func (t Ticket) Wait() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	for t.line.serving != t.number {
		t.line.changed.Wait()
	}
	t.line.mu.Unlock()
}

// Leave must follow Wait.
func (t Ticket) Leave() {
	if t.line == nil {
		return
	}
	t.line.mu.Lock()
	t.line.serving++
	t.line.mu.Unlock()
	t.line.changed.Broadcast()
}
