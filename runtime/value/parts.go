package value

// Parts are the values that a picker has found in the last text that it read. They point into that text, so the
// Context empties them at Shrink. Otherwise each parser of a spec would keep its last event in memory.
type Parts struct {
	Values   []Value
	isListed bool
}

// NewParts returns room for n values.
func NewParts(n int) Parts { return Parts{Values: make([]Value, n)} }

// Reset makes all the values absent, for another text.
func (p *Parts) Reset(c *Context) {
	if !p.isListed {
		p.isListed = true
		c.parts = append(c.parts, p)
	}
	clear(p.Values)
}

func (c *Context) forgetParts() {
	for _, p := range c.parts {
		clear(p.Values)
		p.isListed = false
	}
	c.parts = c.parts[:0]
}
