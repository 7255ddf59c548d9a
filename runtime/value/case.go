package value

import (
	"math"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// noTextCase equals no key of a switch, since it is not valid UTF-8.
const noTextCase = "\xff"

// Case gives the text that a switch step compares with its keys. Numbers match by value, not by spelling: fractions
// lists the keys that are written with a fraction, such as 1.50, and a number that equals one of them gives that key.
// Any other whole number gives its digits. Null, a list and a record match no key.
func (c *Context) Case(v Value, fractions ...string) string {
	text, isText := c.Text(v)
	if isText {
		return text
	}
	for _, key := range fractions {
		if c.Equal(v, JSON(key)) {
			return key
		}
	}
	n, isWhole := v.Int64()
	number, isNumber := v.Number()
	if isNumber && !isWhole && math.Abs(number.Float64()) < math.MaxInt64 {
		n = int64(number.Float64())
		isWhole = float64(n) == number.Float64()
	}
	if isWhole {
		buffer := c.Buffer()
		*buffer = lex.AppendInt(*buffer, n)
		return lex.View(*buffer)
	}
	text, hasLabel := c.Label(v)
	if !hasLabel {
		return noTextCase
	}
	return text
}

// TextCase gives a string's text, for a Go switch over strings. Any other kind matches no case.
func (c *Context) TextCase(v Value) string {
	text, isText := c.Text(v)
	if !isText {
		return noTextCase
	}
	return text
}

// IntCase gives a whole number, for a Go switch over integers. For any other value it gives math.MinInt64, which the
// compiler never uses as a case.
func (v Value) IntCase() int64 {
	n, isInteger := v.Int64()
	if !isInteger {
		return math.MinInt64
	}
	return n
}
