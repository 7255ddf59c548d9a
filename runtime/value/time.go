package value

import (
	"cmp"
	"strings"
	"time"
)

// timeShape is how the shortest time starts. Each 0 stands for a digit, and the T may be a t or a space. Most times
// have a second digit in the hour.
const timeShape = "0000-00-00T0:00:00"

// mayBeTime is a quick test that nearly all other text fails.
func mayBeTime(text string) bool {
	return len(text) >= len(timeShape) && text[4] == '-' && (text[13] == ':' || text[12] == ':')
}

// compareTexts orders two times by their instants, and any other texts by their bytes.
func compareTexts(a, b string) int {
	if !mayBeTime(a) || !mayBeTime(b) {
		return strings.Compare(a, b)
	}
	// Two times in UTC with the same layout order as their bytes do.
	isSpelledAlike := len(a) == len(b) && a[10] == b[10] && a[13] == b[13] && a[len(a)-1] == 'Z' && b[len(b)-1] == 'Z'
	if isSpelledAlike {
		return strings.Compare(a, b)
	}
	x, leftOK := readTime(a)
	y, rightOK := readTime(b)
	if !leftOK || !rightOK {
		return strings.Compare(a, b)
	}
	return cmp.Or(cmp.Compare(x.Unix(), y.Unix()), cmp.Compare(x.Nanosecond(), y.Nanosecond()))
}

// readTime reads RFC 3339, also with an hour of one digit, an offset that has no colon, or none for UTC. Unlike
// time.Parse, it allocates neither a zone nor an error.
func readTime(text string) (t time.Time, ok bool) {
	if !mayBeTime(text) || text[7] != '-' || text[10] != 'T' && text[10] != 't' && text[10] != ' ' {
		return t, false
	}
	century, year, month, day := twoDigits(text), twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])
	hour, rest := readHour(text[len("0000-00-00T"):])
	if len(rest) < len(":00:00") || rest[0] != ':' || rest[3] != ':' {
		return t, false
	}
	minute, second := twoDigits(rest[1:]), twoDigits(rest[4:])
	if century > 99 || year > 99 || month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 60 {
		return t, false
	}
	nanosecond, rest := readFraction(rest[len(":00:00"):])
	offset, ok := readOffset(rest)
	midnight := time.Date(century*100+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if !ok || day > 28 && midnight.Day() != day {
		return t, false
	}
	return time.Unix(midnight.Unix()+int64(hour*3600+minute*60+second-offset), int64(nanosecond)), true
}

// readHour reads the one or two digits that a clock starts with. It gives more than 99 if they are no digits.
func readHour(clock string) (hour int, rest string) {
	if clock[1] == ':' && clock[0]-'0' <= 9 {
		return int(clock[0] - '0'), clock[1:]
	}
	return twoDigits(clock), clock[2:]
}

// twoDigits reads the first two bytes of text. It gives more than 99 unless both are digits.
func twoDigits(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if ones > 9 {
		return 100
	}
	return int(tens)*10 + int(ones)
}

// readFraction reads a point and the digits after it, if text starts with those.
func readFraction(text string) (nanosecond int, rest string) {
	if len(text) < 2 || text[0] != '.' || text[1]-'0' > 9 {
		return 0, text
	}
	rest = text[1:]
	for worth := int(1e8); rest != "" && rest[0]-'0' <= 9; worth /= 10 {
		nanosecond += int(rest[0]-'0') * worth
		rest = rest[1:]
	}
	return nanosecond, rest
}

// readOffset reads all of text as seconds ahead of UTC.
func readOffset(text string) (seconds int, ok bool) {
	if text == "Z" || text == "z" || text == "" {
		return 0, true
	}
	hasColon := len(text) == len("+01:00") && text[3] == ':'
	if !hasColon && len(text) != len("+0100") {
		return 0, false
	}
	hours, minutes := twoDigits(text[1:]), twoDigits(text[len(text)-2:])
	seconds = hours*3600 + minutes*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, hours <= 23 && minutes <= 59 && (text[0] == '+' || text[0] == '-')
}

// subtractTexts is - for two strings, which must be times.
func (c *Context) subtractTexts(a, b string) Value {
	x, leftOK := readTime(a)
	y, rightOK := readTime(b)
	if !leftOK || !rightOK {
		return c.Fail("cannot apply - to a string and a string, unless both are times in RFC 3339")
	}
	return SecondsBetween(x, y)
}

// SecondsBetween gives a minus b in seconds, as an integer if that is whole.
func SecondsBetween(a, b time.Time) Value {
	seconds, nanoseconds := a.Unix()-b.Unix(), int64(a.Nanosecond()-b.Nanosecond())
	// Up to here, a float holds the nanoseconds exactly, and one division gives the nearest float.
	const exactSeconds = 1<<53/int64(time.Second) - 1
	switch {
	case nanoseconds == 0:
		return Int(seconds)
	case -exactSeconds <= seconds && seconds <= exactSeconds:
		return Float(float64(seconds*int64(time.Second)+nanoseconds) / 1e9)
	}
	return Float(float64(seconds) + float64(nanoseconds)/1e9)
}
