package budget

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Claim is the memory of a message that is still arriving. One goroutine may use it at a time.
//
// Claims wait for more memory while they hold some, so they could deadlock. To prevent that, each account has one
// "favoured" claim: the first that does not fit. It grows without regard to the ceilings until it is released.
type Claim struct {
	account *Account
	size    int64

	// cutOff, if not nil, tells the holder to abandon its message. It is not called before senderTime exceeds patience.
	cutOff   func()
	patience time.Duration
	// elapsed and running are a stopwatch for senderTime. It stops while the claim waits for memory, which is not the
	// sender's fault. running is when it was last started, or zero while it is stopped.
	elapsed time.Duration
	running time.Time
}

// Smaller claims have higher ceilings, so that large messages cannot shut them out.
const (
	// SmallClaim is the size up to which a claim has the highest ceiling, and is never cut off.
	SmallClaim = 64 << 10
	// A claim is large above the limit divided by largeFraction.
	largeFraction = 128

	// The ceilings, in eighths of the limit.
	smallCeiling  = 4
	mediumCeiling = 3
	largeCeiling  = 2
	spareCeiling  = 1
)

const (
	// searchPeriod is how often a waiting claim looks for slow claims to cut off.
	searchPeriod = 100 * time.Millisecond
	// A claim is cut off only for a sender that is speedMargin times faster, so similar senders never cut each other
	// off.
	speedMargin = 10
)

// NewClaim returns an empty claim. If cutOff is not nil, it is called when a sender that has taken longer than
// patience is in the way of a much faster one. It must not block, and must lead to Release.
func (a *Account) NewClaim(patience time.Duration, cutOff func()) *Claim {
	return &Claim{account: a, patience: patience, cutOff: cutOff, running: time.Now()}
}

// Grow waits until the claim may have this size in all.
func (c *Claim) Grow(ctx context.Context, size int) error {
	w := &waiter{claim: c, size: int64(size)}
	w.try = func() bool { return c.tryGrow(w.size) }
	return c.account.memory.await(ctx, w)
}

// TryGrow is Grow, but reports false where that would wait.
func (c *Claim) TryGrow(size int) bool {
	c.account.memory.mu.Lock()
	defer c.account.memory.mu.Unlock()
	return c.tryGrow(int64(size))
}

// IsFavoured reports whether this is its account's favoured claim. Other claims may be waiting to become that.
func (c *Claim) IsFavoured() bool {
	c.account.memory.mu.Lock()
	defer c.account.memory.mu.Unlock()
	return c.account.favoured == c
}

// GrowIfSpare is Grow for memory that would only save work. It reports false unless there is plenty.
func (c *Claim) GrowIfSpare(size int) bool {
	m := c.account.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.contested+int64(size) > m.limit*spareCeiling/8 {
		return false
	}
	c.resize(max(c.size, int64(size)))
	return true
}

func (c *Claim) ceiling(size int64) int64 {
	switch {
	case size <= SmallClaim:
		return smallCeiling
	case size <= c.account.memory.limit/largeFraction:
		return mediumCeiling
	}
	return largeCeiling
}

func (c *Claim) tryGrow(size int64) bool {
	if size <= c.size {
		return true
	}
	a := c.account
	m := a.memory
	if a.favoured == c || !a.fits(size-c.size, c.ceiling(size)) {
		// The extra eighth allows for what surrounds an event of the largest size.
		isOversize := size > m.eventSize+m.eventSize/8
		if !isFreeFor(a.favoured, c) || isOversize && !isFreeFor(m.oversize, c) {
			return false
		}
		c.favour(isOversize)
	}
	c.resize(size)
	if c.running.IsZero() {
		c.running = time.Now()
	}
	return true
}

func isFreeFor(holder, c *Claim) bool { return holder == nil || holder == c }

func (c *Claim) favour(isOversize bool) {
	if c.account.favoured != c {
		c.account.favoured = c
		c.account.contest(-c.size)
	}
	if isOversize {
		c.account.memory.oversize = c
	}
}

func (c *Claim) resize(size int64) {
	m := c.account.memory
	m.used += size - c.size
	if c.account.favoured != c {
		c.account.contest(size - c.size)
	}
	c.size = size
	if size > SmallClaim && c.cutOff != nil {
		m.unfinished[c] = struct{}{}
	}
}

// Complete says that the whole message has arrived, so the claim is no longer cut off for being slow.
func (c *Claim) Complete() {
	if c.size <= SmallClaim {
		return
	}
	m := c.account.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.unfinished, c)
}

// Restart says that the memory serves a new message, whose sender has taken no time yet.
func (c *Claim) Restart() {
	c.account.memory.mu.Lock()
	defer c.account.memory.mu.Unlock()
	c.elapsed = 0
	c.running = time.Now()
}

// Release gives the memory back. The claim can then grow again.
func (c *Claim) Release() {
	a := c.account
	m := a.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.size == 0 {
		return
	}
	c.resize(0)
	delete(m.unfinished, c)
	if a.favoured == c {
		a.favoured = nil
	}
	if m.oversize == c {
		m.oversize = nil
	}
	m.serveWaiters()
}

// senderTime is how long the sender has taken for its message so far.
func (c *Claim) senderTime() time.Duration {
	if c.running.IsZero() {
		return c.elapsed
	}
	return c.elapsed + time.Since(c.running)
}

func (c *Claim) stopClock() {
	c.elapsed = c.senderTime()
	c.running = time.Time{}
}

// speed is in bytes a second.
func (c *Claim) speed() float64 {
	return float64(c.size) / (c.senderTime() + time.Millisecond).Seconds()
}

// cutOffSlowClaims makes room for the waiting claim that has the fastest sender. It cuts off the slowest claims first.
func (m *Memory) cutOffSlowClaims() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.searched) < searchPeriod/2 {
		return
	}
	m.searched = time.Now()
	var fastest *waiter
	for _, w := range m.waiters {
		if w.claim != nil && (fastest == nil || w.claim.speed() > fastest.claim.speed()) {
			fastest = w
		}
	}
	if fastest == nil {
		return
	}
	lacking := fastest.size - fastest.claim.size
	for _, slow := range m.slowerThan(fastest.claim.speed() / speedMargin) {
		if lacking <= 0 {
			return
		}
		lacking -= slow.size
		delete(m.unfinished, slow.Claim)
		slow.cutOff()
	}
}

type timedClaim struct {
	*Claim
	speed float64
}

// slowerThan gives the claims that are past their patience and under a speed, slowest first.
func (m *Memory) slowerThan(limit float64) []timedClaim {
	var slow []timedClaim
	for c := range m.unfinished {
		speed := c.speed()
		if speed < limit && c.senderTime() > c.patience {
			slow = append(slow, timedClaim{c, speed})
		}
	}
	slices.SortFunc(slow, func(a, b timedClaim) int { return cmp.Compare(a.speed, b.speed) })
	return slow
}
