package instant

import (
	"time"
)

// A Zone's table reaches from 1970 into 2106, and is indexed by slots of 194 days.
const (
	tableEnd   = 1 << 32
	slotLength = 1 << 24
)

// Zone is a time zone with a table of its offsets. A time.Location is quick only for the offset that held when it
// was loaded: for other times it searches, or parses its rule for summer time again.
type Zone struct {
	location *time.Location
	// periods follow each other without gaps. There are none in UTC.
	periods []period
	// firstPeriod has the index of the period in which each slot starts.
	firstPeriod [tableEnd / slotLength]uint16
}

// period is a stretch of time with one offset and one abbreviation. It stops just before the Unix time end.
type period struct {
	end, offset int64
	name        string
}

// UTC is the zone without an offset.
var UTC = &Zone{location: time.UTC}

// NewZone makes the table of a location.
func NewZone(location *time.Location) *Zone {
	if location == time.UTC {
		return UTC
	}
	z := &Zone{location: location}
	slot := int64(0)
	for start := int64(0); start < tableEnd; {
		next := periodFrom(start, location)
		for ; slot*slotLength < next.end; slot++ {
			z.firstPeriod[slot] = uint16(len(z.periods))
		}
		z.periods = append(z.periods, next)
		start = next.end
	}
	return z
}

func periodFrom(start int64, location *time.Location) period {
	t := time.Unix(start, 0).In(location)
	name, offset := t.Zone()
	_, end := t.ZoneBounds()
	switch {
	case end.IsZero():
		return period{tableEnd, int64(offset), name}
	case !end.After(t):
		// Where a rule gives the offsets, ZoneBounds ends a leap year one day early, even when asked about that day.
		return period{min(start+SecondsPerDay, tableEnd), int64(offset), name}
	}
	return period{min(end.Unix(), tableEnd), int64(offset), name}
}

// Location gives the zone as the time package has it.
func (z *Zone) Location() *time.Location { return z.location }

// offsetAt gives the seconds by which the zone is ahead of UTC at a Unix time.
func (z *Zone) offsetAt(unix int64) int64 {
	if z == UTC {
		return 0
	}
	return z.periodAt(unix).offset
}

// periodAt gives the offset and the name that hold at a Unix time, in a zone other than UTC.
func (z *Zone) periodAt(unix int64) period {
	if unix < 0 || unix >= tableEnd {
		name, offset := time.Unix(unix, 0).In(z.location).Zone()
		return period{offset: int64(offset), name: name}
	}
	i := z.firstPeriod[unix/slotLength]
	for unix >= z.periods[i].end {
		i++
	}
	return z.periods[i]
}

// Unix gives the Unix time of a "wall time" in the zone: a local date and time of day, counted in seconds as if it were UTC.
// Where clocks skip or repeat an hour, it chooses as time.Date does.
func (z *Zone) Unix(wall int64) int64 {
	guess := wall - z.offsetAt(wall)
	return wall - z.offsetAt(guess)
}
