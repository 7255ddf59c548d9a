// Package times has the functions on times, which are RFC 3339 strings in UTC.
package times

import (
	"math"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// outOfRange follows the name of a function.
const outOfRange = ": the time is out of range"

// written gives a time as a value, or the failure if it is out of range.
func written(c *value.Context, failure string, unix int64, nanosecond int) value.Value {
	if !instant.Writable(unix) {
		return c.Fail(failure)
	}
	year, month, day, seconds := instant.Split(unix)
	buffer := c.Buffer()
	*buffer = instant.AppendJSON(*buffer, year, month, day, seconds, nanosecond)
	return value.JSON(lex.View(*buffer))
}

// read gives the time in a function's argument, or false if it is null or the function fails.
func read(c *value.Context, function string, v value.Value) (time.Time, bool) {
	text, ok := c.Need(function, v)
	if !ok {
		return time.Time{}, false
	}
	fields, ok := readRFC3339(text)
	if ok {
		return time.Unix(fields.unix(instant.UTC), int64(fields.Nanosecond)), true
	}
	t, ok := instant.Parse(text, time.UTC)
	if !ok {
		c.Fail(function + " needs a time in RFC 3339: read other text with parse_time")
	}
	return t, ok
}

// Now is now.
func Now(c *value.Context) value.Value {
	now := instant.Now()
	return written(c, "now"+outOfRange, now.Unix(), now.Nanosecond())
}

func unitOf(c *value.Context, v value.Value) time.Duration {
	switch name, _ := c.Text(v); name {
	case "ms":
		return time.Millisecond
	case "us":
		return time.Microsecond
	case "ns":
		return time.Nanosecond
	}
	return time.Second
}

// FromEpoch is from_epoch.
func FromEpoch(c *value.Context, n, unit value.Value) value.Value {
	if n.Kind() != value.KindNumber {
		return c.Mistyped("from_epoch", n, "a number")
	}
	t, ok := instant.FromEpoch(n, unitOf(c, unit))
	if !ok {
		return c.Fail("from_epoch: the time is out of range, so check the unit")
	}
	return written(c, "from_epoch"+outOfRange, t.Unix(), t.Nanosecond())
}

// ToEpoch is to_epoch. It rounds down.
func ToEpoch(c *value.Context, v, unit value.Value) value.Value {
	t, ok := read(c, "to_epoch", v)
	if !ok {
		return value.Null()
	}
	size := unitOf(c, unit)
	const safeSeconds = math.MaxInt64 / int64(time.Second)
	switch {
	case size == time.Second:
		return value.Int(t.Unix())
	case size == time.Millisecond:
		return value.Int(t.UnixMilli())
	case size == time.Microsecond:
		return value.Int(t.UnixMicro())
	case -safeSeconds < t.Unix() && t.Unix() < safeSeconds:
		return value.Int(t.UnixNano())
	}
	// These nanoseconds may need an unsigned integer, or overflow.
	return c.Add(c.Multiply(value.Int(t.Unix()), value.Int(int64(time.Second))), value.Int(int64(t.Nanosecond())))
}
