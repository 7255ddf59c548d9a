// Package budget divides a program's limited resources: memory, descriptors, connections and disk. When one is used up,
// whoever asks for more waits or is refused. docs/waiting.md says who may wait for what.
package budget

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Memory is limits.memory. Only intake waits for it, so whatever has been admitted can always finish.
//
// Each source has an Account with a share that nobody else can take, and may borrow while the total is under
// a ceiling. The ceilings stop well short of the limit, since admitted events lead to copies.
type Memory struct {
	limit     int64
	eventSize int64

	mu sync.Mutex
	// used is every byte that is counted. contested is the part that is compared with the ceilings. It leaves out the
	// accounts from Aside, and the favoured claims.
	used, contested int64
	accounts        int64
	// waiters are served in order, but one that does not fit lets those behind it pass.
	waiters []*waiter
	// unfinished has the claims that could be cut off for being slow.
	unfinished map[*Claim]struct{}
	// oversize is the only favoured claim in the program that may be larger than an event.
	oversize *Claim
	// searched is when slow claims were last looked for.
	searched time.Time
}

// The parts of the limit, in eighths.
const (
	// sharesPart is divided among the accounts.
	sharesPart = 2
	// eventsCeiling is how far a source may borrow for whole messages, and modestCeiling how far the reader
	// of a disk buffer may.
	eventsCeiling = 5
	modestCeiling = 2
)

// NewMemory returns a budget of limit bytes, for events of up to eventSize.
func NewMemory(limit int64, eventSize int) *Memory {
	return &Memory{limit: limit, eventSize: int64(eventSize), unfinished: map[*Claim]struct{}{}}
}

// Used gives the bytes that are counted.
func (m *Memory) Used() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used
}

// Account is one source's use of the Memory.
type Account struct {
	memory  *Memory
	ceiling int64
	isAside bool
	// contested is the account's part of Memory.contested. inFlight is the part of that which admitted events hold. It
	// will be freed without anyone needing more memory first, unlike the memory of unfinished messages.
	contested, inFlight int64
	// favoured is the one claim that may go past the ceilings.
	favoured *Claim
}

// NewAccount adds a source's account, while the graph is being wired.
func (m *Memory) NewAccount() *Account {
	m.accounts++
	return &Account{memory: m, ceiling: eventsCeiling}
}

// NewModestAccount adds an account that borrows little, for a source whose events are safe on disk.
func (m *Memory) NewModestAccount() *Account {
	a := m.NewAccount()
	a.ceiling = modestCeiling
	return a
}

// Aside gives an account for a user that limits its own memory. Its bytes show in Used, but make nobody wait.
func (m *Memory) Aside() *Account { return &Account{memory: m, isAside: true} }

// Add counts bytes of admitted events, or gives them back. It never waits.
func (a *Account) Add(bytes int) {
	if bytes == 0 {
		return
	}
	m := a.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	a.addInFlight(int64(bytes))
	if bytes < 0 && !a.isAside {
		m.serveWaiters()
	}
}

func (a *Account) addInFlight(bytes int64) {
	a.memory.used += bytes
	if !a.isAside {
		a.inFlight += bytes
		a.contest(bytes)
	}
}

func (a *Account) contest(bytes int64) {
	a.contested += bytes
	a.memory.contested += bytes
}

// fits reports whether more bytes lie within the account's share, or under a ceiling in eighths of the limit.
func (a *Account) fits(bytes, ceiling int64) bool {
	m := a.memory
	share := m.limit * sharesPart / 8 / m.accounts
	return a.contested+bytes <= share || m.contested+bytes <= m.limit*ceiling/8
}

// TryTake is Take, but reports false where that would wait.
func (a *Account) TryTake(bytes int) bool {
	a.memory.mu.Lock()
	defer a.memory.mu.Unlock()
	return a.admit(int64(bytes))
}

// admit counts bytes if they fit. An account with nothing in flight is always admitted, so that neither a very large
// input nor another source can block it for ever.
func (a *Account) admit(bytes int64) bool {
	if a.inFlight > 0 && !a.fits(bytes, a.ceiling) {
		return false
	}
	a.addInFlight(bytes)
	return true
}

// Take waits until bytes of new events may enter, and counts them. If ctx ends first, it counts nothing.
func (a *Account) Take(ctx context.Context, bytes int) error {
	return a.memory.await(ctx, &waiter{try: func() bool { return a.admit(int64(bytes)) }})
}

// waiter is a goroutine that wants memory.
type waiter struct {
	// try takes the memory if it can. It runs under the lock.
	try     func() bool
	granted chan struct{}
	// claim, if not nil, is the claim that wants to have this size.
	claim *Claim
	size  int64
}

func (m *Memory) await(ctx context.Context, w *waiter) error {
	isInLine := m.tryOrQueue(w)
	if !isInLine {
		return nil
	}
	var searches <-chan time.Time
	if w.claim != nil {
		searches = time.Tick(searchPeriod)
	}
	for {
		select {
		case <-w.granted:
			return nil
		case <-searches:
			m.cutOffSlowClaims()
		case <-ctx.Done():
			return m.leaveLine(w, ctx.Err())
		}
	}
}

func (m *Memory) tryOrQueue(w *waiter) (isInLine bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	isGranted := w.try()
	if isGranted {
		return false
	}
	w.granted = make(chan struct{})
	m.waiters = append(m.waiters, w)
	if w.claim != nil {
		w.claim.stopClock()
	}
	return true
}

// leaveLine removes a waiter that gives up, and returns cause. It returns nil if the waiter has just got its memory.
func (m *Memory) leaveLine(w *waiter, cause error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	place := slices.Index(m.waiters, w)
	if place < 0 {
		return nil
	}
	m.waiters = slices.Delete(m.waiters, place, place+1)
	return cause
}

func (m *Memory) serveWaiters() {
	m.waiters = slices.DeleteFunc(m.waiters, func(w *waiter) bool {
		isGranted := w.try()
		if isGranted {
			close(w.granted)
		}
		return isGranted
	})
}
