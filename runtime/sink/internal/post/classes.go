package post

import (
	"errors"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Class stands for a name that a template gives, such as an index, which a destination takes or refuses as a whole.
// It is a hash, since the name comes from an event and so must be neither kept nor logged.
type Class uint64

// ClassOf gives the class of a name.
func ClassOf(name []byte) Class { return Class(xxh3.Hash(name)) }

const (
	// maxClasses bounds how many taken classes are remembered, and how many refused ones.
	maxClasses = 4096
	// classMemory is how long a refused class is remembered after its last event. So one bad event does not make the
	// sink show as failing for ever.
	classMemory = 15 * time.Minute
	// strikesPerClass is how many single events of a class must be refused in a row, with no reason given, before the
	// sink shows as failing. A reply that blames the class counts for all of these strikes at once.
	strikesPerClass = 10
)

// Classes is what a sink's connections know of the classes that its destination takes. While it refuses one, the
// sink shows as failing.
type Classes struct {
	// part shows trouble while a class is refused. It is separate from the sink's own status, which every successful
	// request would reset.
	part    *telemetry.Component
	trouble error

	mu sync.Mutex
	// acceptances counts the requests that the destination has taken.
	acceptances int64
	taken       map[Class]bool
	refused     map[Class]refusedClass
	// sweeper is not nil while some class is refused.
	sweeper *time.Timer
}

type refusedClass struct {
	// since is Classes.acceptances when the class was first refused. It is 0 for a class that was never taken.
	since   int64
	strikes int
	latest  time.Time
}

// NewClasses gives the Classes of a sink. trouble is what it shows while a class is refused.
func NewClasses(h *driver.Host, trouble string) *Classes {
	return &Classes{part: h.NewPart(), trouble: errors.New(trouble), taken: map[Class]bool{}, refused: map[Class]refusedClass{}}
}

// IsTrusted reports whether events of a class are likely to be taken. A destination that has taken maxClasses is
// trusted with any that it has not refused.
func (c *Classes) IsTrusted(class Class) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, isRefused := c.refused[class]
	return c.taken[class] || len(c.taken) == maxClasses && !isRefused
}

// NoteTaken says that the destination has taken a request with these items.
func (c *Classes) NoteTaken(items []Item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acceptances++
	refusedBefore := len(c.refused)
	for _, item := range items {
		if c.taken[item.Class] {
			continue
		}
		delete(c.refused, item.Class)
		if len(c.taken) < maxClasses {
			c.taken[item.Class] = true
		}
	}
	if len(c.refused) < refusedBefore {
		c.recoverIfNoneRefused()
	}
}

// NoteStrike says that the destination has refused one event alone, and has not said why.
func (c *Classes) NoteStrike(class Class) { c.strike(class, 1) }

// strike notes a refusal. It reports whether the class is proven to be at fault, as opposed to a destination that
// refuses everything. The proof is that the destination takes some other class. If this class used to be taken, the
// destination must also have taken a request since it first refused the class.
func (c *Classes) strike(class Class, strikes int) (isAtFault bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, isKnown := c.refused[class]
	wasTaken := c.taken[class]
	if wasTaken {
		entry.since = c.acceptances
	}
	delete(c.taken, class)
	entry.strikes += strikes
	entry.latest = time.Now()
	if isKnown || wasTaken || len(c.refused) < maxClasses {
		c.refused[class] = entry
	}
	if entry.strikes >= strikesPerClass {
		c.part.Trouble(c.trouble)
	}
	if c.sweeper == nil {
		c.sweeper = time.AfterFunc(time.Minute, c.sweep)
	}
	return len(c.taken) > 0 && c.acceptances > entry.since
}

// sweep forgets the refused classes that no longer occur.
func (c *Classes) sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for class, entry := range c.refused {
		if time.Since(entry.latest) >= classMemory {
			delete(c.refused, class)
		}
	}
	c.recoverIfNoneRefused()
	c.sweeper = nil
	if len(c.refused) > 0 {
		c.sweeper = time.AfterFunc(time.Minute, c.sweep)
	}
}

func (c *Classes) recoverIfNoneRefused() {
	for _, entry := range c.refused {
		if entry.strikes >= strikesPerClass {
			return
		}
	}
	c.part.Recovered()
}
