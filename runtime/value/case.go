package value

import (
	"math"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Case gives the text that a switch step compares with its keys. A number goes by its value: it gives the one of the
// keys in fractions that equals it, such as 1.50, or else no fraction if it is whole.
// For a value without a Label it gives invalid UTF-8, which no key is.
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
		return "\xff"
	}
	return text
}

// NeedRecord gives v, and fails if that is anything but a record, even null.
func (c *Context) NeedRecord(step string, v Value) Value {
	if v.Kind() != KindRecord {
		return c.Fail(step + " needs a record, not " + v.Kind().String())
	}
	return v
}

// Sentence joins the parts of a message for people. A part that is no string is written as JSON.
func (c *Context) Sentence(parts ...Value) string {
	sentence := c.Buffer()
	for _, part := range parts {
		*sentence = append(*sentence, c.Format(part)...)
	}
	return Finish(sentence)
}
