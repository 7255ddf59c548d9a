package value

// Parts holds the results of a picker: a parse function that finds only the fields that a spec reads. The values point
// into the last text that the picker read, so the Context empties them at Shrink. Otherwise each parser of a spec
// would keep its last event in memory.
type Parts struct {
	Values []Value
	// isListed says that a Context has these Parts in its list.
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
