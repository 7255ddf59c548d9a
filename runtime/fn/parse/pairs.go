// Package parse has the functions that take a line of text apart.
package parse

import "github.com/pipec-dev/pipec/runtime/value"

// pairs builds a record in which the last value of a repeated key counts.
type pairs struct {
	context *value.Context
	record  value.Builder
	// seen has a bit for each key so far, which tells when to look for repeats.
	seen      [8]uint64
	mayRepeat bool
}

func newPairs(c *value.Context) pairs { return pairs{context: c, record: c.NewRecord()} }

// put leaves out a pair whose key is "".
func (p *pairs) put(key string, member value.Value) {
	if key == "" {
		return
	}
	bit := uint(len(key))
	for i := range len(key) {
		// All bytes of invalid UTF-8 become one character, so none beyond ASCII may count.
		bit, p.mayRepeat = bit*31+uint(key[i]), p.mayRepeat || key[i] >= 0x80
	}
	word := &p.seen[bit/64%8]
	p.mayRepeat, *word = p.mayRepeat || *word&(1<<(bit%64)) != 0, *word|1<<(bit%64)
	p.record.Put(key, member)
}

func (p *pairs) done() value.Value {
	record := p.record.Done()
	if p.mayRepeat {
		return p.context.Sniff(p.context.Encode(record))
	}
	return record
}
