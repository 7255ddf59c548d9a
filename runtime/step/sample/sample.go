// Package sample is the step that keeps one event, or one key, in n.
package sample

import (
	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Counter keeps the first of every n events, for one worker.
type Counter struct{ n, toSkip int }

// NewCounter returns a Counter for an n of at least 1.
func NewCounter(n int) *Counter { return &Counter{n: n} }

// Keeps counts an event, and reports whether it stays.
func (c *Counter) Keeps() bool {
	if c.toSkip > 0 {
		c.toSkip--
		return false
	}
	c.toSkip = c.n - 1
	return true
}

// seed is fixed so that replicas and restarts agree. It differs from that of route_by, or all the keys
// that stay would go to one worker.
const seed = 0x73616d706c65

// KeepsKey reports whether a key is among the one in n that stay. An event without a key always stays.
func KeepsKey(c *value.Context, n int, key value.Value) bool {
	if key.IsNull() {
		return true
	}
	mark := c.Mark()
	identity := c.Buffer()
	*identity = c.AppendIdentity(*identity, key)
	c.Release(mark)
	return xxh3.HashSeed(*identity, seed)%uint64(n) == 0
}
