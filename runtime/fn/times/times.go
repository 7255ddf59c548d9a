// Package times has the functions on times, which are RFC 3339 strings in UTC.
package times

import (
	"strings"
	"time"
	_ "time/tzdata" // a program may run where there are no zone files

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/itchyny/timefmt-go"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

func written(c *value.Context, t time.Time) value.Value {
	if t = t.UTC(); t.Year() < 0 || t.Year() > 9999 {
		return c.Fail("the time is out of range")
	}
	buffer := c.Buffer()
	*buffer = append(t.AppendFormat(append(*buffer, '"'), time.RFC3339Nano), '"')
	return value.JSON(lex.View(*buffer))
}

func read(c *value.Context, function string, v value.Value) (time.Time, bool) {
	text, ok := c.Need(function, v)
	t, isTime := instant.Parse(text, time.UTC)
	if ok && !isTime {
		c.Fail(function + " needs a time in RFC 3339: read other text with parse_time")
	}
	return t, isTime
}

// Now is now.
func Now(c *value.Context) value.Value { return written(c, time.Now()) }

var zones, _ = lru.New[string, *time.Location](512) // the size is valid

func zoneOf(c *value.Context, v value.Value) (*time.Location, bool) {
	name, isGiven := c.Need("parse_time", v)
	if !isGiven {
		return time.UTC, true
	}
	zone, known := zones.Peek(name)
	if !known {
		name = strings.Clone(name)
		zone, _ = time.LoadLocation(name) // nil stands for no such zone
		zones.Add(name, zone)
	}
	if zone == nil {
		c.Fail("parse_time needs a zone such as Europe/Berlin")
	}
	return zone, zone != nil
}

// Parse is parse_time.
func Parse(c *value.Context, v, format, zoneName value.Value) value.Value {
	text, ok := c.Need("parse_time", v)
	if !ok {
		return value.Null()
	}
	zone, ok := zoneOf(c, zoneName)
	if !ok {
		return value.Null()
	}
	layout, _ := c.Text(format)
	if text = strings.TrimSpace(text); layout == "" {
		if t, ok := instant.Parse(text, zone); ok {
			return written(c, t)
		}
		return c.Fail("parse_time: the text is not RFC 3339, and there is no format")
	}
	t, err := timefmt.ParseInLocation(text, layout, zone)
	const noYear = 1900
	if err != nil {
		return c.Fail("parse_time: the text does not fit the format")
	} else if t.Year() == noYear && !strings.Contains(text, "1900") {
		t = instant.InRecentYear(t)
	}
	return written(c, t)
}

// Format is format_time.
func Format(c *value.Context, v, format value.Value) value.Value {
	t, ok := read(c, "format_time", v)
	if !ok {
		return value.Null()
	}
	layout, _ := c.Text(format)
	buffer := c.Buffer()
	*buffer = timefmt.AppendFormat(*buffer, t, layout)
	return value.String(lex.View(*buffer))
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
	return written(c, t)
}

// ToEpoch is to_epoch. It rounds down.
func ToEpoch(c *value.Context, v, unit value.Value) value.Value {
	t, ok := read(c, "to_epoch", v)
	if !ok {
		return value.Null()
	}
	size := unitOf(c, unit)
	return c.Add(c.Multiply(value.Int(t.Unix()), value.Int(int64(time.Second/size))), value.Int(int64(t.Nanosecond())/int64(size)))
}
