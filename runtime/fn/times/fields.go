package times

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
)

// Fields are the parts of a time as a text spells them. Any of them may be Invalid.
type Fields struct {
	// Day may lie past the end of Month, and then runs on into the months after it.
	Year, Month, Day                 int
	Hour, Minute, Second, Nanosecond int
	// Offset is in seconds ahead of UTC.
	Offset int
}

// The values of fields that a text does not give.
const (
	// Invalid is the value of a field that is not spelled in the usual way. It is below all others.
	Invalid = -1 << 30
	// NoYear is the Year of a format without one, as in strptime.
	NoYear = 1900
	// NoOffset is the Offset of a format without one. The zone then decides.
	NoOffset = 1 << 30
)

// The Unix times at which NoYear starts and ends.
const (
	startOfNoYear = -2208988800
	endOfNoYear   = startOfNoYear + 365*instant.SecondsPerDay
)

func (f *Fields) valid() bool {
	// Only an offset can be negative and valid.
	return f.Year|f.Month|f.Day|f.Hour|f.Minute|f.Second|f.Nanosecond >= 0 && f.Offset != Invalid
}

// isInMonth reports whether the month has such a day.
func (f *Fields) isInMonth() bool {
	return f.Day <= 28 || instant.Midnight(f.Year, f.Month, f.Day) < instant.Midnight(f.Year, f.Month+1, 1)
}

// wall gives the time as it reads on the clock: the Unix time that it would be in UTC.
func (f *Fields) wall() int64 {
	return instant.Midnight(f.Year, f.Month, f.Day) + int64(f.Hour*3600+f.Minute*60+f.Second)
}

// unix turns a wall time into a Unix time, by the text's own offset if it has one.
func (f *Fields) unix(wall int64, in *instant.Zone) int64 {
	if f.Offset == NoOffset {
		return in.Unix(wall)
	}
	return wall - int64(f.Offset)
}

// inRecentYear gives the Unix time that instant.InRecentYear gives, for a wall time in NoYear.
func (f *Fields) inRecentYear(wall int64, in *instant.Zone) int64 {
	horizon, year := instant.Horizon(time.Now())
	_, month, day, seconds := instant.Split(wall)
	moved := f.unix(instant.Midnight(year, month, day)+int64(seconds), in)
	if moved < horizon.Unix() || moved == horizon.Unix() && f.Nanosecond <= horizon.Nanosecond() {
		return moved
	}
	return f.unix(instant.Midnight(year-1, month, day)+int64(seconds), in)
}
