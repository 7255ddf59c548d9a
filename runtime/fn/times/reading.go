package times

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/strftime"
)

// part is something that a text can say about its time.
type part uint8

const (
	partYear part = iota
	partCentury
	partShortYear
	partISOYear
	partShortISOYear
	partMonth
	partDay
	partDayOfYear
	partISOWeek
	partSundayWeek
	partMondayWeek
	// partWeekday is 0 for Sunday.
	partWeekday
	partHour
	partHour12
	// partHalfOfDay is 0 for AM, and 1 for PM.
	partHalfOfDay
	partMinute
	partSecond
	partNanosecond
	partOffset
	partEpoch
	partCount
)

// number says what a directive that is a number gives, and its range.
type number struct {
	part        part
	least, most int64
}

var numbersByVerb = [...]number{
	'Y': {partYear, 0, 9999}, 'C': {partCentury, 0, 99}, 'y': {partShortYear, 0, 99},
	'G': {partISOYear, 0, 9999}, 'g': {partShortISOYear, 0, 99},
	'm': {partMonth, 1, 12}, 'd': {partDay, 1, 31}, 'e': {partDay, 1, 31}, 'j': {partDayOfYear, 1, 366},
	'V': {partISOWeek, 1, 53}, 'U': {partSundayWeek, 0, 53}, 'W': {partMondayWeek, 0, 53},
	'w': {partWeekday, 0, 6}, 'u': {partWeekday, 1, 7},
	'H': {partHour, 0, 23}, 'k': {partHour, 0, 23}, 'I': {partHour12, 1, 12}, 'l': {partHour12, 1, 12},
	'M': {partMinute, 0, 59}, 'S': {partSecond, 0, 60},
}

// step is a piece of a format, with what its neighbours mean for reading it.
type step struct {
	strftime.Piece
	// beforeDigit and beforeLetter say how the next piece may start.
	beforeDigit, beforeLetter bool
	// fewest and most bound the digits of a number.
	fewest, most int
	// continuesEpoch marks the %f of %s.%f, where both directives spell one decimal number.
	continuesEpoch bool
}

func stepsOf(format string) []step {
	pieces := strftime.Expand(format)
	steps := make([]step, len(pieces))
	for i, p := range pieces {
		s := step{Piece: p, fewest: 1, most: p.Digits()}
		if i+1 < len(pieces) {
			s.beforeDigit = pieces[i+1].StartsWithDigit()
			s.beforeLetter = pieces[i+1].StartsWithLetter()
		}
		// Where numbers touch, a short one could be any of them. A year that lacks digits is another year.
		touchesNumber := s.beforeDigit || i > 0 && pieces[i-1].Digits() > 0
		if p.HasAllDigits() && (touchesNumber || p.Is("YyGg")) {
			s.fewest = s.most
		}
		s.continuesEpoch = p.Verb == 'f' && i >= 2 && pieces[i-2].Verb == 's' && isDecimalPoint(pieces[i-1].Text)
		steps[i] = s
	}
	return steps
}

func isDecimalPoint(text string) bool { return text == "." || text == "," }

// reading is the state of the general reader, which interprets a format's steps on one text.
// It takes every spelling that parse_time does.
type reading struct {
	rest string
	// afterSpace is set at the start of the text, and just after its white space.
	afterSpace bool
	// given has a bit for each of the parts that the text has given.
	given uint32
	parts [partCount]int64
	// contradicts is set if the text gives a part twice, with different values.
	contradicts bool
	// isNegative is set if the text of %s has a minus sign, which -0 has too.
	isNegative bool
	zoneName   string
}

func (r *reading) has(p part) bool { return r.given&(1<<p) != 0 }

func (r *reading) set(p part, n int64) {
	if r.has(p) && r.parts[p] != n {
		r.contradicts = true
	}
	r.given |= 1 << p
	r.parts[p] = n
}

// read reports whether all of a text, which has no white space around it, fits the steps.
func (r *reading) read(text string, steps []step) bool {
	r.rest = text
	r.afterSpace = true
	for i := range steps {
		fits := r.take(&steps[i])
		if !fits {
			return false
		}
	}
	return r.rest == ""
}

func (r *reading) take(s *step) bool {
	switch s.Verb {
	case strftime.Literal:
		return r.literal(s.Text)
	case 't':
		return r.space()
	}
	r.afterSpace = false
	switch s.Verb {
	case 'b', 'B':
		return r.month(s)
	case 'a', 'A':
		return r.weekday(s)
	case 'p':
		return r.halfOfDay()
	case 'f':
		return r.fraction(s)
	case 's':
		return r.epoch()
	case 'z':
		return r.offset(s.Colons != 1)
	case 'Z':
		return r.zone()
	}
	return s.most > 0 && r.number(s)
}

func (r *reading) literal(text string) bool {
	for i := range len(text) {
		switch {
		case isSpace(text[i]):
			if !r.space() {
				return false
			}
		case r.rest != "" && r.rest[0] == text[i]:
			r.rest = r.rest[1:]
			r.afterSpace = false
		default:
			return false
		}
	}
	return true
}

// space takes white space of any length. One run of it serves for all that the format has in a row.
func (r *reading) space() bool {
	for r.rest != "" && isSpace(r.rest[0]) {
		r.rest = r.rest[1:]
		r.afterSpace = true
	}
	return r.afterSpace || r.rest == ""
}

func isSpace(b byte) bool { return lex.IsSpace(b) || b == '\v' || b == '\f' }

func (r *reading) number(s *step) bool {
	text := r.rest
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	n, rest := digits(text, s.most)
	wanted := numbersByVerb[s.Verb]
	if len(text)-len(rest) < s.fewest || n < wanted.least || n > wanted.most {
		return false
	}
	if wanted.part == partWeekday {
		n %= 7
	}
	r.set(wanted.part, n)
	r.rest = rest
	return true
}

func (r *reading) month(s *step) bool {
	if len(r.rest) < shortName {
		return false
	}
	month := ShortMonth(r.rest)
	if month == Invalid {
		return false
	}
	r.set(partMonth, int64(month))
	r.skipName(s, time.Month(month).String())
	return true
}

func (r *reading) weekday(s *step) bool {
	if len(r.rest) < shortName {
		return false
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviation(r.rest) == abbreviation(day.String()) {
			r.set(partWeekday, int64(day))
			r.skipName(s, day.String())
			return true
		}
	}
	return false
}

// skipName passes over a name, or over its abbreviation, which the text is known to start with.
func (r *reading) skipName(s *step, name string) {
	mayBeLong := s.Verb == 'A' || s.Verb == 'B' || !s.beforeLetter
	if mayBeLong && len(r.rest) >= len(name) && strings.EqualFold(r.rest[:len(name)], name) {
		r.rest = r.rest[len(name):]
		return
	}
	r.rest = r.rest[shortName:]
}

func (r *reading) halfOfDay() bool {
	if len(r.rest) < len("AM") {
		return false
	}
	firstHour := HalfOfDay(r.rest, 0)
	r.set(partHalfOfDay, int64(firstHour/12))
	r.rest = r.rest[len("AM"):]
	return firstHour != Invalid
}

func (r *reading) fraction(s *step) bool {
	end := len(r.rest)
	if s.beforeDigit {
		end = min(end, s.most)
	}
	nanosecond, after := Fraction(r.rest[:end])
	if s.continuesEpoch && r.isNegative && nanosecond > 0 {
		// The sign covers the fraction: -2.25 is 0.75 s after the second -3.
		r.parts[partEpoch]--
		nanosecond = int32(time.Second) - nanosecond
	}
	r.set(partNanosecond, int64(nanosecond))
	r.rest = r.rest[end-len(after):]
	return nanosecond != Invalid && (!s.beforeDigit || after == "")
}

func (r *reading) epoch() bool {
	const safeDigits = 18
	text, isNegative := strings.CutPrefix(r.rest, "-")
	seconds, rest := digits(text, safeDigits)
	if seconds == Invalid {
		return false
	}
	if isNegative {
		seconds = -seconds
	}
	r.isNegative = isNegative
	r.set(partEpoch, seconds)
	r.rest = rest
	return true
}

// offset takes Z, +01, +0100 or +01:00, and +01:00:00 if it may have seconds.
func (r *reading) offset(mayHaveSeconds bool) bool {
	text := r.rest
	if text != "" && text[0]|lowerCase == 'z' {
		r.set(partOffset, 0)
		r.rest = text[1:]
		return true
	}
	if len(text) < len("+01") || text[0] != '+' && text[0] != '-' {
		return false
	}
	hours := TwoDigits(text[1:3], 0, 23)
	minutes, rest := sixtieths(text[3:], "")
	seconds := int32(0)
	if rest == text[3:] {
		minutes, rest = sixtieths(rest, ":")
		if mayHaveSeconds {
			seconds, rest = sixtieths(rest, ":")
		}
	}
	if hours == Invalid {
		return false
	}
	offset := int64(hours*3600 + minutes*60 + seconds)
	if text[0] == '-' {
		offset = -offset
	}
	r.set(partOffset, offset)
	r.rest = rest
	return true
}

// sixtieths reads a separator and two digits up to 59. If text does not start with those, it gives zero and all of text.
func sixtieths(text, separator string) (n int32, rest string) {
	rest, found := strings.CutPrefix(text, separator)
	if !found || len(rest) < 2 || TwoDigits(rest, 0, 59) == Invalid {
		return 0, text
	}
	return TwoDigits(rest, 0, 59), rest[2:]
}

// zone takes an abbreviation, or an offset, which is what many zones have for one.
func (r *reading) zone() bool {
	end := 0
	for end < len(r.rest) && strftime.IsLetter(r.rest[end]) {
		end++
	}
	if end == 0 {
		return r.offset(false)
	}
	r.zoneName = r.rest[:end]
	r.rest = r.rest[end:]
	return true
}
