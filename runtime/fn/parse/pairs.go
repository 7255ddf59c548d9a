// Package parse has the functions that take a line of text apart.
//
// Some also have a "picker", which the compiler uses when a spec reads only some fields of the result. A picker finds
// those fields without building the record. Each wanted field has a "slot": its index in the values that Pick gives.
package parse

import (
	"github.com/pipec-dev/pipec/runtime/fn/internal/repeats"
	"github.com/pipec-dev/pipec/runtime/value"
)

// pairs builds a record in which a repeated key has the list of its values.
type pairs struct {
	context *value.Context
	record  value.Builder
	// seen has a bit for the hash of each key so far. Only if a bit is set twice does done look for repeated keys.
	seen      [64]uint64
	mayRepeat bool
}

func newPairs(c *value.Context) pairs { return pairs{context: c, record: c.NewRecord()} }

// put takes a key that is valid UTF-8, so that keys which differ are also written differently.
func (p *pairs) put(key string, member value.Value) {
	bit := uint(len(key))
	for i := range len(key) {
		bit = bit*31 + uint(key[i])
	}
	word := &p.seen[bit/64%uint(len(p.seen))]
	mask := uint64(1) << (bit % 64)
	p.mayRepeat = p.mayRepeat || *word&mask != 0
	*word |= mask
	p.record.Put(key, member)
}

func (p *pairs) done() value.Value {
	record := p.record.Done()
	if p.mayRepeat {
		return repeats.Gather(p.context, record)
	}
	return record
}
