// Package parse has the functions that take a line of text apart.
package parse

import "github.com/pipec-dev/pipec/runtime/value"

// pairs builds a record in which the last value of a repeated key counts.
type pairs struct {
	context *value.Context
	record  value.Builder
	// seen has a bit for each key so far, which tells when to look for repeats.
	seen      [64]uint64
	mayRepeat bool
}

func newPairs(c *value.Context) pairs { return pairs{context: c, record: c.NewRecord()} }

// put leaves out a pair whose key is "".
func (p *pairs) put(key string, member value.Value) {
	if key == "" {
		return
	}
	bit := uint(len(key))
	var allBytes byte
	for i := range len(key) {
		bit = bit*31 + uint(key[i])
		allBytes |= key[i]
	}
	word := &p.seen[bit/64%uint(len(p.seen))]
	mask := uint64(1) << (bit % 64)
	// All bytes of invalid UTF-8 become one character, so keys beyond ASCII may be equal whatever their bits.
	p.mayRepeat = p.mayRepeat || *word&mask != 0 || allBytes >= 0x80
	*word |= mask
	p.record.Put(key, member)
}

func (p *pairs) done() value.Value {
	record := p.record.Done()
	if p.mayRepeat {
		return p.context.Sniff(p.context.Encode(record))
	}
	return record
}
