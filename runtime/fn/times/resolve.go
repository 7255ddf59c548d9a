package times

import (
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// The reasons for which a text that fits its format is no time.
const (
	noSuchDate    = "parse_time: there is no such date"
	noSuchTime    = "parse_time: there is no such time of day"
	contradiction = "parse_time: the text gives a part of the time twice, with different values"
	unknownZone   = "parse_time: the name of the time zone in the text is not known"
	ambiguousZone = "parse_time: the name of the time zone in the text has several meanings: give a zone that uses it, such as America/Chicago for CST"
)

// unix gives the Unix time that the parts stand for, or the reason why there is none.
func (r *reading) unix(in *instant.Zone) (unix int64, problem string) {
	switch {
	case r.contradicts:
		return 0, contradiction
	case r.has(partEpoch):
		return r.parts[partEpoch], ""
	}
	hour, ok := r.hour()
	if !ok {
		return 0, noSuchTime
	}
	seconds := hour*3600 + r.parts[partMinute]*60 + r.parts[partSecond]
	midnight, ok := r.midnight(seconds)
	if !ok {
		return 0, noSuchDate
	}
	unix, problem = r.inUTC(midnight+seconds, in)
	// A leap second ends a day of UTC. Unix time has none, so it is read as the second after it.
	if problem == "" && r.parts[partSecond] == 60 && unix%instant.SecondsPerDay != 0 {
		return 0, noSuchTime
	}
	return unix, problem
}

func (r *reading) hour() (hour int64, ok bool) {
	hour = r.parts[partHour12] % 12
	if r.has(partHour) {
		if r.has(partHour12) && r.parts[partHour]%12 != hour {
			return 0, false
		}
		hour = r.parts[partHour]
	}
	if !r.has(partHalfOfDay) {
		return hour, true
	}
	return hour%12 + 12*r.parts[partHalfOfDay], hour <= 12 || r.parts[partHalfOfDay] == 1
}

// midnight gives the start of the date on the clock. seconds is the time of day, which bears on a missing year.
func (r *reading) midnight(seconds int64) (int64, bool) {
	year, hasYear := r.year(partYear, partShortYear)
	isoYear, hasISOYear := r.year(partISOYear, partShortISOYear)
	hasDay := r.has(partDay) || r.has(partDayOfYear)
	switch {
	case hasISOYear && r.has(partISOWeek) && (!hasYear || !hasDay):
		return r.midnightInISOYear(isoYear)
	case hasYear:
		return r.midnightIn(year)
	}
	horizon := instant.Horizon(instant.Now())
	latest, _, _, _ := instant.Split(horizon)
	// Within so many years, each of the 14 possible calendars of a year occurs.
	const cycle = 40
	for year := latest; year > latest-cycle; year-- {
		midnight, exists := r.midnightIn(year)
		if exists && midnight+seconds <= horizon {
			return midnight, true
		}
	}
	return 0, false
}

// year gives the year from the part with all its digits, or else from the one with its last two.
func (r *reading) year(long, short part) (year int, isGiven bool) {
	switch {
	case r.has(long):
		return int(r.parts[long]), true
	case r.has(short) && r.has(partCentury):
		return int(r.parts[partCentury]*100 + r.parts[short]), true
	}
	return int(nearestYear(int32(r.parts[short]))), r.has(short)
}

// midnightIn gives the start of the date in a year, and reports whether that year has it.
func (r *reading) midnightIn(year int) (midnight int64, exists bool) {
	month, day := int(max(r.parts[partMonth], 1)), int(max(r.parts[partDay], 1))
	switch {
	case r.has(partDayOfYear):
		midnight = instant.Midnight(year, 1, int(r.parts[partDayOfYear]))
		foundYear, foundMonth, foundDay, _ := instant.Split(midnight)
		agrees := (!r.has(partMonth) || foundMonth == month) && (!r.has(partDay) || foundDay == day)
		return midnight, foundYear == year && agrees
	case !r.has(partDay) && r.has(partSundayWeek):
		return r.midnightInWeek(year, r.parts[partSundayWeek], sunday)
	case !r.has(partDay) && r.has(partMondayWeek):
		return r.midnightInWeek(year, r.parts[partMondayWeek], monday)
	}
	return instant.Midnight(year, month, day), day <= instant.DaysIn(year, month)
}

const (
	sunday   = 0
	monday   = 1
	thursday = 4

	secondsPerWeek = 7 * instant.SecondsPerDay
)

// untilWeekday gives the seconds from a midnight to the next one on a weekday, or zero if it is on that day.
func untilWeekday(midnight, weekday int64) int64 {
	// 1970 began on a Thursday.
	days := (weekday - thursday - midnight/instant.SecondsPerDay) % 7
	return (days + 7) % 7 * instant.SecondsPerDay
}

// midnightInWeek counts week 1 from the year's first day that is a firstDay. Without a weekday, it gives the first day of
// the week that is in the year.
func (r *reading) midnightInWeek(year int, week, firstDay int64) (midnight int64, exists bool) {
	newYear := instant.Midnight(year, 1, 1)
	midnight = newYear + untilWeekday(newYear, firstDay) + (week-1)*secondsPerWeek
	if r.has(partWeekday) {
		midnight += untilWeekday(midnight, r.parts[partWeekday])
	} else {
		midnight = max(midnight, newYear)
	}
	return midnight, newYear <= midnight && midnight < instant.Midnight(year+1, 1, 1)
}

// midnightInISOYear counts weeks from Monday, each of which belongs to the year of its Thursday.
func (r *reading) midnightInISOYear(year int) (midnight int64, exists bool) {
	newYear := instant.Midnight(year, 1, 1)
	itsThursday := newYear + untilWeekday(newYear, thursday) + (r.parts[partISOWeek]-1)*secondsPerWeek
	midnight = itsThursday - (thursday-monday)*instant.SecondsPerDay
	if r.has(partWeekday) {
		midnight += untilWeekday(midnight, r.parts[partWeekday])
	}
	return midnight, itsThursday < instant.Midnight(year+1, 1, 1)
}

// inUTC goes by the text's offset, or else by its zone's name, or else by the zone that parse_time was given.
func (r *reading) inUTC(wall int64, in *instant.Zone) (unix int64, problem string) {
	switch {
	case r.has(partOffset):
		return wall - r.parts[partOffset], ""
	case r.zoneName == "":
		return in.Unix(wall), ""
	}
	offset, meaning := in.OffsetOfName(r.zoneName, wall)
	var capitals [5]byte
	if meaning == instant.NotAName && len(r.zoneName) <= len(capitals) {
		for i := range len(r.zoneName) {
			capitals[i] = r.zoneName[i] &^ lowerCase
		}
		offset, meaning = in.OffsetOfName(lex.View(capitals[:len(r.zoneName)]), wall)
	}
	switch meaning {
	case instant.NotAName:
		return 0, unknownZone
	case instant.Ambiguous:
		return 0, ambiguousZone
	default:
		return wall - offset, ""
	}
}
