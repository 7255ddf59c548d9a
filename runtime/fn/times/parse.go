package times

import (
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Layout is a strftime format, prepared for parse_time.
type Layout struct {
	Format string
	// Read is the format as compiler/timeformat compiles it, or nil. It takes only the usual spelling of a time.
	// If it reports false, or gives an Invalid field, timefmt-go decides.
	Read func(text string) (Fields, bool)
}

// Parse is parse_time. A nil layout stands for RFC 3339.
func Parse(c *value.Context, v value.Value, layout *Layout, zoneName value.Value) value.Value {
	text, ok := c.Need("parse_time", v)
	if !ok {
		return value.Null()
	}
	in := utc
	if zoneName.Exists() {
		in = zoneOf(c, zoneName)
	}
	if in == nil {
		return value.Null()
	}
	text = strings.TrimSpace(text)
	if layout == nil {
		t, ok := parseRFC3339(text, in.offsets)
		if !ok {
			return c.Fail("parse_time: the text is not RFC 3339, and there is no format")
		}
		return written(c, t.Unix(), t.Nanosecond())
	}
	if layout.Read == nil {
		return interpret(c, text, layout.Format, in)
	}
	fields, ok := layout.Read(text)
	if !ok || !fields.valid() {
		return interpret(c, text, layout.Format, in)
	}
	wall := fields.wall()
	if wall < startOfNoYear || wall >= endOfNoYear || spellsNoYear(text) {
		return written(c, fields.unix(wall, in.offsets), fields.Nanosecond)
	}
	if in.shiftsInNoYear {
		return interpret(c, text, layout.Format, in)
	}
	return written(c, fields.inRecentYear(wall, in.offsets), fields.Nanosecond)
}

// interpret reads any spelling of any format.
func interpret(c *value.Context, text, format string, in *zone) value.Value {
	t, err := timefmt.ParseInLocation(text, format, in.offsets.Location())
	if err != nil {
		return c.Fail("parse_time: the text does not fit the format")
	}
	if t.Year() == NoYear && !spellsNoYear(text) {
		t = instant.InRecentYear(t)
	}
	return written(c, t.Unix(), t.Nanosecond())
}

// spellsNoYear tells a time that is really in 1900 from one without a year.
func spellsNoYear(text string) bool { return strings.Contains(text, "1900") }

// parseRFC3339 gives the time that instant.Parse gives, in any location. It is quicker for the usual spellings.
func parseRFC3339(text string, in *instant.Zone) (time.Time, bool) {
	fields, ok := readRFC3339(text)
	if !ok || !fields.valid() || !fields.isInMonth() {
		return instant.Parse(text, in.Location())
	}
	return time.Unix(fields.unix(fields.wall(), in), int64(fields.Nanosecond)), true
}

// readRFC3339 reads a date, a T or a space, and a time of day. A fraction and an offset may follow.
func readRFC3339(text string) (t Fields, ok bool) {
	if len(text) < 19 || text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' || text[13] != ':' || text[16] != ':' {
		return t, false
	}
	t.Year = FourDigits(text[0:4])
	t.Month = TwoDigits(text[5:7], 1, 12)
	t.Day = TwoDigits(text[8:10], 1, 31)
	t.Hour = TwoDigits(text[11:13], 0, 23)
	t.Minute = TwoDigits(text[14:16], 0, 59)
	t.Second = TwoDigits(text[17:19], 0, 59)
	text = text[19:]
	if text != "" && text[0] == '.' {
		t.Nanosecond, text = Fraction(text[1:], 9)
	}
	switch len(text) {
	case 0:
		t.Offset = NoOffset
	case len("Z"), len("+0100"), len("+01:00"):
		t.Offset, text = Offset(text)
	}
	return t, text == ""
}
