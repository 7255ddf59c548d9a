package times

import (
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Layout is a strftime format, prepared for parse_time.
type Layout struct {
	Format string
	// Read is the format as compiler/timeformat compiles it, or nil. It is a shortcut for the usual spelling of a time.
	// If it reports false, or gives an Invalid field, the general reader in reading.go decides.
	Read func(text string) (Fields, bool)

	prepare sync.Once
	steps   []step
}

// Parse is parse_time. A nil layout stands for RFC 3339.
func Parse(c *value.Context, v value.Value, layout *Layout, zoneName value.Value) value.Value {
	text, ok := c.Need("parse_time", v)
	if !ok {
		return value.Null()
	}
	in := instant.UTC
	if zoneName.Exists() {
		in = zoneOf(c, zoneName)
	}
	if in == nil {
		return value.Null()
	}
	text = strings.TrimSpace(text)
	if layout == nil {
		return parseRFC3339(c, text, in)
	}
	if layout.Read == nil {
		return layout.interpret(c, text, in)
	}
	fields, ok := layout.Read(text)
	if !ok || !fields.valid() {
		return layout.interpret(c, text, in)
	}
	if fields.Year == NoYear {
		fields.Year = int32(instant.RecentYear(instant.Now(), int(fields.Month), int(fields.Day), int(fields.seconds())))
	}
	if !fields.exists() {
		return c.Fail(noSuchDate)
	}
	return fields.written(c, in)
}

// interpret reads any spelling of the format.
func (l *Layout) interpret(c *value.Context, text string, in *instant.Zone) value.Value {
	l.prepare.Do(func() { l.steps = stepsOf(l.Format) })
	var r reading
	fits := r.read(text, l.steps)
	if !fits {
		return c.Fail("parse_time: the text does not fit the format")
	}
	unix, problem := r.unix(in)
	if problem != "" {
		return c.Fail(problem)
	}
	return written(c, "parse_time"+outOfRange, unix, int(r.parts[partNanosecond]))
}

// parseRFC3339 is parse_time without a format.
func parseRFC3339(c *value.Context, text string, in *instant.Zone) value.Value {
	fields, ok := readRFC3339(text)
	if ok {
		return fields.written(c, in)
	}
	t, ok := instant.Parse(text, in.Location())
	if !ok {
		return c.Fail("parse_time: the text is not RFC 3339, and there is no format")
	}
	return written(c, "parse_time"+outOfRange, t.Unix(), t.Nanosecond())
}

// readRFC3339 reads a plain date, a T or a space, and a time of day. A fraction and an offset may follow.
// Any other text is for instant.Parse to decide.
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
		t.Nanosecond, text = Fraction(text[1:])
	}
	switch len(text) {
	case 0:
		t.Offset = NoOffset
	case len("Z"), len("+0100"), len("+01:00"):
		t.Offset, text = Offset(text)
	}
	return t, text == "" && t.valid() && t.isPlain()
}
