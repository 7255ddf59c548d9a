package value

import (
	"strconv"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Case gives the text that a switch step compares with its keys. A whole number has no fraction there, as 1 == 1.0.
// For a value without a Label it gives invalid UTF-8, which no key is.
func (c *Context) Case(v Value) string {
	text, isText := c.Text(v)
	if isText {
		return text
	}
	n, isWhole := v.Int64()
	if isWhole {
		buffer := c.Buffer()
		*buffer = strconv.AppendInt(*buffer, n, 10)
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
