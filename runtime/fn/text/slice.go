package text

import (
	"math"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Slice is slice. It counts characters or elements, and keeps its bounds inside them.
func Slice(c *value.Context, v, start, end value.Value) value.Value {
	s, isText := c.Text(v)
	if !isText && v.Kind() != value.KindList {
		return c.Mistyped("slice", v, "a string or a list")
	}
	var count int
	if isText {
		count = lex.CountCharacters(s)
	} else {
		count = v.Count()
	}
	from, fromOK := bound(c, start, count)
	to, toOK := bound(c, end.Or(value.Int(math.MaxInt64)), count)
	if !fromOK || !toOK {
		return value.Null()
	}
	if isText && count == len(s) { // every character is one byte
		return value.String(s[from:max(from, to)])
	}
	if isText {
		s = s[offset(s, from):]
		return value.String(s[:offset(s, to-from)])
	}
	list, i := c.NewList(), 0
	for element := range v.Elements() {
		if from <= i && i < to {
			list.Add(element)
		}
		i++
	}
	return list.Done()
}

// bound gives an index from 0 to count. A negative one counts from the end.
func bound(c *value.Context, v value.Value, count int) (int, bool) {
	i, ok := v.Int64()
	if !ok && !v.IsNull() {
		c.Fail("slice needs whole numbers as bounds")
	}
	if i < 0 {
		i += int64(count)
	}
	return int(min(max(i, 0), int64(count))), ok
}

// offset gives the byte index of the nth character.
func offset(s string, n int) int {
	for i := range s {
		n--
		if n < 0 {
			return i
		}
	}
	return len(s)
}
