// Package digest hashes values to 128 bits, for steps that must recognise a value but need not keep it.
package digest

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Digest is the same for equal values.
type Digest = xxh3.Uint128

// processSeed keeps a sender from preparing values that collide.
var processSeed = rand.Uint64() //nolint:gosec // the runtime seeds this generator from the system's entropy

// Of digests a tuple of values. The result holds for one process only.
func Of(c *value.Context, values ...value.Value) Digest { return Seeded(processSeed, c, values...) }

// Seeded is Of for digests that are stored, with their seed.
func Seeded(seed uint64, c *value.Context, values ...value.Value) Digest {
	mark := c.Mark()
	identity := c.Buffer()
	for _, v := range values {
		*identity = c.AppendIdentity(*identity, v)
	}
	c.Release(mark)
	return xxh3.Hash128Seed(*identity, seed)
}
