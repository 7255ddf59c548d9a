package times

import (
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Fields are the parts of a time as a text spells them. Any of them may be Invalid. They fill four words, with at
// most four to a struct, so that the compiler keeps them in registers.
type Fields struct {
	Date
	Clock
	// Offset is in seconds ahead of UTC.
	Offset int32
}

// Date is a day of the calendar.
type Date struct{ Year, Month, Day int32 }

// Clock is a time of day.
type Clock struct{ Hour, Minute, Second, Nanosecond int32 }

// The values of fields that a text does not give.
const (
	// Invalid is the value of a field that is not spelled in the usual way. It is below all others.
	Invalid = -1 << 30
	// NoYear is the Year of a format without one.
	NoYear = 1 << 30
	// NoOffset is the Offset of a format without one. The zone then decides.
	NoOffset = 1 << 30
)

// isPlain reports whether the day is one that its month has in every year.
func (d Date) isPlain() bool { return 1 <= d.Day && d.Day <= instant.DaysInCommonYear[d.Month] }

func (d Date) midnight() int64 { return instant.Midnight(int(d.Year), int(d.Month), int(d.Day)) }

// exists reports whether the month has the day in this year.
func (d Date) exists() bool {
	return d.isPlain() || int(d.Day) <= instant.DaysIn(int(d.Year), int(d.Month))
}

func (c Clock) seconds() int32 { return c.Hour*3600 + c.Minute*60 + c.Second }

func (f Fields) valid() bool {
	// Invalid is negative, so one OR tests all fields but the offset, which can be negative and valid.
	return f.Year|f.Month|f.Day|f.Hour|f.Minute|f.Second|f.Nanosecond >= 0 && f.Offset != Invalid
}

// unix gives the Unix time, by the text's own offset if it has one.
func (f Fields) unix(in *instant.Zone) int64 {
	wall := f.midnight() + int64(f.seconds())
	if f.Offset == NoOffset {
		return in.Unix(wall)
	}
	return wall - int64(f.Offset)
}

// written gives the time as a value. Most times stay in their month on the way to UTC, and need no calendar.
func (f Fields) written(c *value.Context, in *instant.Zone) value.Value {
	offset := f.Offset
	switch {
	case offset == NoOffset && in == instant.UTC:
		offset = 0
	case offset == NoOffset:
		wall := f.midnight() + int64(f.seconds())
		offset = int32(wall - in.Unix(wall))
	}
	// This counts the seconds in UTC since the start of the day before. An offset is less than a day, so it is not negative.
	sinceYesterday := uint32(instant.SecondsPerDay + f.seconds() - offset)
	date := Date{f.Year, f.Month, f.Day - 1 + int32(sinceYesterday/instant.SecondsPerDay)}
	if !date.isPlain() {
		return written(c, "parse_time"+outOfRange, f.unix(in), int(f.Nanosecond))
	}
	buffer := c.Buffer()
	*buffer = instant.AppendJSON(*buffer, int(date.Year), int(date.Month), int(date.Day), int(sinceYesterday%instant.SecondsPerDay), int(f.Nanosecond))
	return value.JSON(lex.View(*buffer))
}
