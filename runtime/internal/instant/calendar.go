package instant

// SecondsPerDay is the length of every day, as Unix time has no leap seconds.
const SecondsPerDay = 24 * 60 * 60

// The arithmetic here starts a year on 1 March, so that a leap day is its last. It counts from the year -400, so that no
// number is negative. The calendar repeats every 400 years.
const (
	yearsBeforeZero = 400
	daysPer400Years = 146097
	daysPer4Years   = 1461
	daysBefore1970  = 719468 + daysPer400Years
	// From March on, the lengths of months repeat: 31, 30, 31, 30, 31.
	daysPer5Months = 153
)

// Midnight gives the Unix time at which a date of the years 0 to 9999 starts in UTC. A day past the end of its month
// runs on into the next, as in time.Date.
func Midnight(year, month, day int) int64 {
	years := uint32(year + yearsBeforeZero)
	months := uint32(month - 3)
	if month < 3 {
		years--
		months += 12
	}
	centuries := years / 100
	days := daysPer4Years*years/4 - centuries + centuries/4 + (daysPer5Months*months+2)/5
	return (int64(days) + int64(day-1-daysBefore1970)) * SecondsPerDay
}

// Split gives the date, and the seconds since midnight, of a Unix time in the years 0 to 9999.
func Split(unix int64) (year, month, day, seconds int) {
	elapsed := uint64(unix + daysBefore1970*SecondsPerDay)
	// Counting in quarters of a day makes the mean lengths of a century and of a year whole numbers.
	quarters := 4*uint32(elapsed/SecondsPerDay) + 3
	quartersOfCentury := quarters%daysPer400Years | 3
	dayOfYear := quartersOfCentury % daysPer4Years / 4
	months := (5*dayOfYear + 2) / daysPer5Months

	year = int(100*(quarters/daysPer400Years)+quartersOfCentury/daysPer4Years) - yearsBeforeZero
	month = int(months) + 3
	day = int(dayOfYear-(daysPer5Months*months+2)/5) + 1
	if month > 12 {
		year++
		month -= 12
	}
	return year, month, day, int(elapsed % SecondsPerDay)
}

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// DaysIn gives the length of a month, which is from 1 to 12.
func DaysIn(year, month int) int {
	if month == 2 && isLeap(year) {
		return 29
	}
	return int(DaysInCommonYear[month])
}

// DaysInCommonYear has the length of each month, from 1 to 12, in a year without a leap day.
var DaysInCommonYear = [...]int32{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
