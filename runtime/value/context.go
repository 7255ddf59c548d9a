package value

import (
	"fmt"
	"math"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// Limits bound one event.
type Limits struct {
	// EventSize is in bytes.
	EventSize int
	// Depth is in levels of nesting.
	Depth int
}

// Context is what one goroutine needs to evaluate expressions: buffers for results, and the first
// failure since the last TakeFailure.
type Context struct {
	Limits Limits
	// OnMismatch, if set, is called when <, <=, > or >= gets values of different types, with its place in the spec.
	OnMismatch func(at string)
	// OnBaseEvent, if set, is called for each event that does not fit an OCSF class, and so is tried as a base event.
	OnBaseEvent func(class string, reason fmt.Stringer)
	// OnEventWithoutTime, if set, is called for each OCSF event that has the time of processing in place of its own.
	OnEventWithoutTime func()

	buffers []*[]byte
	used    int
	failure string
	parser  *scan.Scanner
	// parts has the Parts that have been used since the last Shrink.
	parts []*Parts
}

// Buffer lends an empty buffer, until Release.
func (c *Context) Buffer() *[]byte {
	if c.used == len(c.buffers) {
		c.buffers = append(c.buffers, new([]byte))
	}
	buffer := c.buffers[c.used]
	c.used++
	*buffer = (*buffer)[:0]
	return buffer
}

// usualBuffer is the most room that a buffer keeps for the next event.
const usualBuffer = 256 << 10

// Finish gives the text in a lent buffer, to which nothing more will be appended. A large buffer is detached from the
// Context, so that the garbage collector frees it as soon as no value points into it. Otherwise a run of steps would
// hold every intermediate copy of a large event.
func Finish(buffer *[]byte) string {
	text := lex.View(*buffer)
	if len(text) > usualBuffer {
		*buffer = nil
	}
	return text
}

// Mark is a count of lent buffers.
type Mark int

// Mark notes which buffers are lent.
func (c *Context) Mark() Mark { return Mark(c.used) }

// Release takes back the buffers lent since the mark, which ends the life of the values in them.
func (c *Context) Release(mark Mark) { c.used = int(mark) }

// Shrink frees memory between events: it empties all Parts, and drops the idle buffers that a large event has grown.
func (c *Context) Shrink() {
	c.forgetParts()
	for _, buffer := range c.buffers[c.used:] {
		if cap(*buffer) > usualBuffer {
			*buffer = nil
		}
	}
}

// Fail notes that the expression failed, and gives null to go on with. The reason must not quote a value.
func (c *Context) Fail(reason string) Value {
	if c.failure == "" {
		c.failure = reason
	}
	return Value{}
}

// Mistyped is the result of a function whose argument v is not what it needs: null for null, or a failure.
func (c *Context) Mistyped(function string, v Value, needs string) Value {
	if v.IsNull() {
		return Value{}
	}
	return c.Fail(function + " needs " + needs + ", not " + v.Kind().String())
}

// TakeFailure gives the reason of the first failure, or "", and forgets it.
func (c *Context) TakeFailure() string {
	reason := c.failure
	c.failure = ""
	return reason
}

// Recover ends the left side of ??, where a failure is null. earlier is what TakeFailure gave before that side.
func (c *Context) Recover(v Value, earlier string) Value {
	if c.failure != "" {
		v = Value{}
	}
	c.failure = earlier
	return v
}

// HasFailed reports whether TakeFailure would give a reason.
func (c *Context) HasFailed() bool { return c.failure != "" }

// Repaired gives a value as it would read back from an event, where each byte of invalid UTF-8 is U+FFFD.
func (c *Context) Repaired(v Value) Value {
	if v.form != plainText || lex.IsUTF8(v.text) {
		return v
	}
	return JSON(c.Encode(v))
}

// ValidText gives text as it would read back from an event, where each byte of invalid UTF-8 is U+FFFD.
func (c *Context) ValidText(text string) string { return c.Format(c.Repaired(String(text))) }

// Finite wraps the float that a function or an operator has computed, or fails for one that JSON cannot hold.
func (c *Context) Finite(function string, f float64) Value {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return c.Fail(function + ": the result is not a finite number")
	}
	return Float(f)
}

const tooLarge = "the result is larger than limits.event_size"

// Fits fails, and reports false, if a result of this size would be larger than any event may be.
func (c *Context) Fits(size int) bool {
	if size > c.Limits.EventSize {
		c.Fail(tooLarge)
		return false
	}
	return true
}

// ResultFits is Fits for the result of a function or an operator, which the failure names.
func (c *Context) ResultFits(function string, size int) bool {
	if size > c.Limits.EventSize {
		c.Fail(function + ": " + tooLarge)
		return false
	}
	return true
}

// Text gives a string's text; false for any other kind.
func (c *Context) Text(v Value) (text string, ok bool) {
	if v.form == plainText {
		return v.text, true
	}
	text, ok = c.decodedText(v)
	return text, ok
}

// decodedText is Text for any form but plain text. It is a separate function so that Text can be inlined.
func (c *Context) decodedText(v Value) (string, bool) {
	if v.form != encoded || v.text[0] != '"' {
		return v.text, false
	}
	body := v.text[1 : len(v.text)-1]
	if strings.IndexByte(body, '\\') < 0 {
		return body, true
	}
	buffer := c.Buffer()
	*buffer = lex.AppendUnescaped(*buffer, body)
	return Finish(buffer), true
}

// Need is Text for a function's argument: it fails for a kind other than string and null.
func (c *Context) Need(function string, v Value) (string, bool) {
	text, ok := c.Text(v)
	if !ok {
		c.Mistyped(function, v, "a string")
	}
	return text, ok
}

// NeedRecord gives v, and fails if that is anything but a record, even null.
func (c *Context) NeedRecord(step string, v Value) Value {
	if v.Kind() != KindRecord {
		return c.Fail(step + " needs a record, not " + v.Kind().String())
	}
	return v
}

// Encode gives v as JSON.
func (c *Context) Encode(v Value) string {
	if v.form == encoded {
		return v.text
	}
	buffer := c.Buffer()
	*buffer = v.AppendJSON(*buffer)
	return Finish(buffer)
}

// Format gives a string's text, and any other value as JSON.
func (c *Context) Format(v Value) string {
	if text, ok := c.Text(v); ok {
		return text
	}
	return c.Encode(v)
}

// Parse reads text that holds one JSON value.
func (c *Context) Parse(text string) (Value, error) {
	if c.parser == nil {
		c.parser = scan.NewScanner(scan.NewTable(nil), c.Limits.Depth)
	}
	json, err := c.Scan(c.parser, text, nil)
	return JSON(json), err
}

// Sniff reads text as JSON, and gives null if it is not.
func (c *Context) Sniff(text string) Value {
	v, _ := c.Parse(text) // an error leaves v null
	return v
}
