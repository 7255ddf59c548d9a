package syslog

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
)

// stamp is a header's time as it was written. A Clock turns it into an instant.
type stamp struct {
	// text is empty if the header has no time.
	text  string
	style style
	// isUnreadable is set for an impossible date, an uptime and the like.
	isUnreadable bool
	// isUnsynchronized is set where Cisco marks the time of a clock that may be wrong.
	isUnsynchronized bool

	hasYear          bool
	year, month, day int
	// seconds count from midnight.
	seconds, nanosecond int

	hasOffset bool
	// offset is the seconds by which the time is ahead of UTC.
	offset   int
	zoneName string
}

// style is a way to write a time. It tells how much of a header to expect behind it.
type style uint8

const (
	// traditional is the timestamp style of RFC 3164, with or without a year.
	traditional style = iota
	rfc3339
	// unusual is one that no RFC has for syslog.
	unusual
)

// read makes s the time at the start of a text, and gives the rest. If there is none, s is empty.
func (s *stamp) read(text string) (rest string, ok bool) {
	*s = stamp{}
	if at(text, 0) == '*' || at(text, 0) == '.' {
		s.isUnsynchronized = true
		text = text[1:]
	}
	switch {
	case !isDigit(at(text, 0)) || at(text, 4) == ' ':
		rest, ok = s.readNamedMonth(text)
	case at(text, 4) == '-' || at(text, 4) == '/' || at(text, 4) == ':':
		rest, ok = s.readYearFirst(text)
	case at(text, 2) == '/':
		rest, ok = s.readYearLast(text)
	case at(text, epochDigits) == '.' && !s.isUnsynchronized:
		return s.readEpoch(text)
	}
	if ok {
		rest = s.readZoneAndYear(rest)
	}
	if !ok || !endsTime(rest) {
		*s = stamp{}
		return "", false
	}
	s.text = text[:len(text)-len(rest)]
	const leapYear = 2000
	year := leapYear
	if s.hasYear {
		year = s.year
	}
	if s.month < 1 || s.month > 12 || s.day < 1 || s.day > instant.DaysIn(year, s.month) {
		s.isUnreadable = true
	}
	return rest, true
}

// startsWithYear reports whether the time is like 2026 Oct 10 12:34:56, as NX-OS writes it.
func (s *stamp) startsWithYear() bool { return isDigit(at(s.text, 0)) && at(s.text, 4) == ' ' }

func endsTime(rest string) bool {
	return endsWord(rest, 0) || rest[0] == ':' && !isDigit(at(rest, 1))
}

// readNamedMonth reads Oct 10 12:34:56, perhaps after a weekday, and with a year before the month or after the day.
func (s *stamp) readNamedMonth(text string) (rest string, ok bool) {
	text = skipSpaces(s.readYear(text))
	s.month = monthAt(text)
	if s.month == 0 && isWeekdayAt(text) {
		s.style = unusual
		text = text[len("Mon "):]
		s.month = monthAt(text)
	}
	if s.month == 0 {
		return "", false
	}
	text = skipSpaces(text[len("Oct "):])
	day, digits := leadingNumber(text)
	if digits == 0 || digits > 2 {
		return "", false
	}
	s.day = day
	text = strings.TrimPrefix(text[digits:], ",")
	if at(text, 0) != ' ' {
		return "", false
	}
	return s.readClock(skipSpaces(s.readYear(skipSpaces(text))))
}

// monthAt gives the month whose three letters, in any case, and a space start a text, or 0.
func monthAt(text string) int {
	if len(text) < len("Oct ") || text[3] != ' ' {
		return 0
	}
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	first, second, third := text[0]|0x20, text[1]|0x20, text[2]|0x20
	for i := 0; i < len(names); i += 3 {
		if names[i] == first && names[i+1] == second && names[i+2] == third {
			return i/3 + 1
		}
	}
	return 0
}

func isWeekdayAt(text string) bool {
	switch text[:min(len(text), len("Mon "))] {
	case "Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun ":
		return true
	}
	return false
}

// readYear reads a year that is a word of its own, if s has none yet, and gives the rest.
func (s *stamp) readYear(text string) string {
	if s.hasYear || !isDigit(at(text, 3)) {
		return text
	}
	year, digits := leadingNumber(text)
	// An IPv6 address may start with 2001 and a colon.
	isWord := endsWord(text, digits) || text[digits] == ':' && (endsWord(text, digits+1) || text[digits+1] == '%')
	if digits != 4 || year < 1900 || year >= 2200 || !isWord {
		return text
	}
	s.year = year
	s.hasYear = true
	return text[digits:]
}

// readYearFirst reads 2026-10-10T12:34:56, also with slashes or with a space for the T, and Sophos's
// 2026:10:10-12:34:56.
func (s *stamp) readYearFirst(text string) (rest string, ok bool) {
	const date = len("2026-10-10")
	year, digits := leadingNumber(text)
	if digits != 4 || len(text) <= date || text[7] != text[4] {
		return "", false
	}
	s.year = year
	s.hasYear = true
	s.month = pairAt(text, len("2026-"))
	s.day = pairAt(text, len("2026-10-"))
	switch {
	case s.month < 0 || s.day < 0:
		return "", false
	case text[4] == ':':
		if text[date] != '-' {
			return "", false
		}
		s.style = unusual
	case text[date] == 'T' || text[date] == 't':
		s.style = rfc3339
	case text[date] == ' ':
		s.style = unusual
	default:
		return "", false
	}
	return s.readClock(text[date+1:])
}

// readYearLast reads NetScaler's 10/11/2026:12:34:56. A setting of the device decides which number is the month.
func (s *stamp) readYearLast(text string) (rest string, ok bool) {
	const date = len("10/11/2026")
	if at(text, date) != ':' || text[5] != '/' || min(pairAt(text, 0), pairAt(text, 3), pairAt(text, 6), pairAt(text, 8)) < 0 {
		return "", false
	}
	s.isUnreadable = true
	s.hasYear = true
	return s.readClock(text[date+1:])
}

// epochDigits is the length of the seconds since 1970, from 2001 to 2286.
const epochDigits = 10

// readEpoch is read for the seconds since 1970, which Meraki sends.
func (s *stamp) readEpoch(text string) (rest string, ok bool) {
	*s = stamp{}
	if digitBytes.span(text) != epochDigits {
		return "", false
	}
	tens, _ := leadingNumber(text[:epochDigits-1])
	rest = s.readFraction(text[epochDigits:])
	if !endsWord(rest, 0) {
		*s = stamp{}
		return "", false
	}
	s.year, s.month, s.day, s.seconds = instant.Split(int64(tens)*10 + int64(text[epochDigits-1]-'0'))
	s.text = text[:len(text)-len(rest)]
	s.style = unusual
	s.hasYear = true
	s.hasOffset = true
	return rest, true
}

// readClock reads 12:34:56, with any fraction and any AM or PM.
func (s *stamp) readClock(text string) (rest string, ok bool) {
	hour, digits := leadingNumber(text)
	minute, second := pairAt(text, digits+1), pairAt(text, digits+4)
	if digits == 0 || digits > 2 || minute < 0 || second < 0 || text[digits] != ':' || text[digits+3] != ':' {
		return "", false
	}
	rest = s.readFraction(text[digits+len(":34:56"):])
	isHalfDay := strings.HasPrefix(rest, " AM") || strings.HasPrefix(rest, " PM")
	if isHalfDay && hour >= 1 && hour <= 12 && (endsTime(rest[3:]) || rest[3] == '.' && isDigit(at(rest, 4))) {
		hour %= 12
		if rest[1] == 'P' {
			hour += 12
		}
		rest = s.readFraction(rest[3:]) // Cisco's call manager has it here
	}
	if hour > 23 || minute > 59 || second > 59 {
		s.isUnreadable = true
	}
	s.seconds = (hour*60+minute)*60 + second
	return rest, true
}

func (s *stamp) readFraction(text string) (rest string) {
	if at(text, 0) != '.' && at(text, 0) != ',' || !isDigit(at(text, 1)) {
		return text
	}
	fraction, digits := leadingNumber(text[1:])
	for range 9 - digits {
		fraction *= 10
	}
	s.nanosecond = fraction
	rest = text[1+digits:]
	return rest[digitBytes.span(rest):]
}

// pairAt gives the number of two digits at i, or -1.
func pairAt(text string, i int) int {
	tens, ones := at(text, i), at(text, i+1)
	if !isDigit(tens) || !isDigit(ones) {
		return -1
	}
	return int(tens-'0')*10 + int(ones-'0')
}
