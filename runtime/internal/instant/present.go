package instant

import (
	"sync/atomic"
	"time"
)

// fixedNow is the present of a spec's test. It is nil in a real program.
var fixedNow atomic.Pointer[time.Time]

// FixNow makes Now give this time from here on, or the clock's again if it is nil.
func FixNow(now *time.Time) { fixedNow.Store(now) }

// Now gives the present, as far as the content of events depends on it: the clock's time, or the now of a spec's test.
func Now() time.Time {
	fixed := fixedNow.Load()
	if fixed != nil {
		return *fixed
	}
	return time.Now()
}

// daysAhead is how far in the future a time without a year may be. It dwarfs any zone's offset, so zones play no part.
const daysAhead = 7

// Horizon gives the latest that a time without a year may be, as a wall time (see Zone.Unix).
func Horizon(now time.Time) int64 { return now.Unix() + daysAhead*SecondsPerDay }

// RecentYear gives the year of a date that was written without one: the latest that has this date, and in which it is
// at most a week after now. seconds count from midnight. The caller checks the day against DaysIn.
func RecentYear(now time.Time, month, day, seconds int) int {
	horizon := Horizon(now)
	year, _, _, _ := Split(horizon)
	if Midnight(year, month, day)+int64(seconds) > horizon {
		year--
	}
	for month == 2 && day == 29 && !isLeap(year) {
		year--
	}
	return year
}
