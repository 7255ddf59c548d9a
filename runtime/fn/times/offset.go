package times

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/internal/zones"
	"github.com/pipec-dev/pipec/runtime/value"
)

// WithOffset appends a zone's offset to a date and time of day that states none. It gives any other value unchanged,
// and never fails. The compiler applies it to the operands of <, min and max where a source has a timezone. The text
// is not converted to UTC, since it must keep its order beside text that compares by bytes, such as '2026-07-01'.
func WithOffset(c *value.Context, v, zoneName value.Value) value.Value {
	text, isText := c.Text(v)
	if !isText || !mayLackOffset(text) {
		return v
	}
	name, _ := c.Text(zoneName) // null is for an event that no longer tells its source
	zone := zones.Named(name)
	wall, isTime := wallClock(text)
	if !isTime || zone == nil || zone == instant.UTC {
		return v
	}
	minutes := int(wall-zone.Unix(wall)) / 60
	sign := byte('+')
	if minutes < 0 {
		sign = '-'
		minutes = -minutes
	}
	hours := minutes / 60
	buffer := c.Buffer()
	*buffer = append(*buffer, text...)
	*buffer = append(*buffer, sign, byte('0'+hours/10), byte('0'+hours%10), ':', byte('0'+minutes%60/10), byte('0'+minutes%10))
	return value.String(value.Finish(buffer))
}

// KeyWithOffset is WithOffset for the `time` key of a step or a sink, where a date alone stands for its midnight.
func KeyWithOffset(c *value.Context, v, zoneName value.Value) value.Value {
	text, isText := c.Text(v)
	if isText && len(text) == len(time.DateOnly) && text[4] == '-' {
		v = c.Concat(text, "T00:00:00")
	}
	return WithOffset(c, v, zoneName)
}

// mayLackOffset is a quick test that fails for times with an offset, and for nearly all other text.
func mayLackOffset(text string) bool {
	const shortest = len("2006-01-02 3:04:05")
	if len(text) < shortest {
		return false
	}
	hasHour := text[len("2006-01-02 15")] == ':' || text[len("2006-01-02 3")] == ':'
	return hasHour && !strings.ContainsAny(text[shortest:], "+-Zz")
}

// wallClock reads a time without an offset as if it were in UTC, and gives its Unix seconds.
func wallClock(text string) (int64, bool) {
	fields, isUsual := readRFC3339(text)
	if isUsual {
		return fields.unix(instant.UTC), true
	}
	t, isTime := instant.Parse(text, time.UTC)
	return t.Unix(), isTime
}
