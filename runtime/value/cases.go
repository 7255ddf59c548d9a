package value

import "math"

// TextCase gives a string's text, for a switch. For any other kind it gives text that is not UTF-8, as no case is.
func (c *Context) TextCase(v Value) string {
	text, isText := c.Text(v)
	if !isText {
		return "\xff"
	}
	return text
}

// IntCase gives a whole number, for a switch. For any other value it gives math.MinInt64, which no case is.
func (v Value) IntCase() int64 {
	n, isInteger := v.Int64()
	if !isInteger {
		return math.MinInt64
	}
	return n
}
