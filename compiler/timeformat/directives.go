package timeformat

import (
	"strings"

	"github.com/dave/jennifer/jen"
)

// parts is a set of the parts of a time.
type parts uint16

const (
	year parts = 1 << iota
	month
	day
	hour
	halfOfDay
	minute
	second
	fraction
	offset
	// dayOfYear stands in for the month and the day. It is read as a day of January.
	dayOfYear
)

// shape says how the runtime's function for a directive is called.
type shape uint8

const (
	// assigns is t.Field = times.Reader(text[i:j]), or t.Field, text = times.Reader(text) if the width varies.
	assigns shape = iota
	// adjusts is t.Field = times.Reader(text[i:j], t.Field).
	adjusts
	// checks is the condition times.Reader(text[i:j]), or text, ok = times.Reader(text) if the width varies.
	checks
	// fills is text = t.Reader(text).
	fills
)

// directive says how one directive is read.
type directive struct {
	// width is the number of bytes in the usual spelling, or 0 if that varies.
	width int
	shape shape
	// field is the one of times.Fields that the function named reader gives.
	field, reader string
	// limits are the reader's arguments after the text.
	limits []int
	// gives are the parts that no other directive of the format may give.
	gives parts
}

var directives = map[string]directive{
	"%Y":  {width: 4, field: "Year", reader: "FourDigits", gives: year},
	"%y":  {width: 2, field: "Year", reader: "ShortYear", gives: year},
	"%m":  {width: 2, field: "Month", reader: "TwoDigits", limits: []int{1, 12}, gives: month},
	"%b":  {width: 3, field: "Month", reader: "ShortMonth", gives: month},
	"%B":  {field: "Month", reader: "LongMonth", gives: month},
	"%d":  {width: 2, field: "Day", reader: "TwoDigits", limits: []int{1, 31}, gives: day},
	"%e":  {field: "Day", reader: "Padded", limits: []int{1, 31}, gives: day},
	"%j":  {width: 3, field: "Day", reader: "DayOfYear", gives: dayOfYear | day},
	"%a":  {width: 3, shape: checks, reader: "IsShortWeekday"},
	"%A":  {shape: checks, reader: "SkipLongWeekday"},
	"%H":  {width: 2, field: "Hour", reader: "TwoDigits", limits: []int{0, 23}, gives: hour},
	"%k":  {field: "Hour", reader: "Padded", limits: []int{0, 23}, gives: hour},
	"%I":  {width: 2, field: "Hour", reader: "Hour12", gives: hour},
	"%l":  {field: "Hour", reader: "PaddedHour12", gives: hour},
	"%p":  {width: 2, shape: adjusts, field: "Hour", reader: "HalfOfDay", gives: halfOfDay},
	"%M":  {width: 2, field: "Minute", reader: "TwoDigits", limits: []int{0, 59}, gives: minute},
	"%S":  {width: 2, field: "Second", reader: "TwoDigits", limits: []int{0, 59}, gives: second},
	"%f":  {field: "Nanosecond", reader: "Fraction", limits: []int{6}, gives: fraction},
	"%s":  {shape: fills, reader: "Epoch", gives: ^fraction},
	"%z":  {field: "Offset", reader: "Offset", gives: offset},
	"%:z": {field: "Offset", reader: "ColonOffset", gives: offset},
	"%Z":  {field: "Offset", reader: "ZoneName", gives: offset},
	"%t":  {shape: checks, reader: "SkipSpace"},
}

// shorthands are the directives that stand for others.
var shorthands = strings.NewReplacer(
	"%%", "%%", // so that the second % starts no directive
	"%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%v", "%e-%b-%Y",
	"%T", "%H:%M:%S", "%X", "%H:%M:%S", "%R", "%H:%M", "%r", "%I:%M:%S %p",
	"%c", "%a %b %e %H:%M:%S %Y", "%+", "%a %b %e %H:%M:%S %Z %Y",
	"%h", "%b", "%P", "%p", "%n", "%t",
)

// arguments gives the reader's arguments, of which text is the first.
func (d directive) arguments(text jen.Code) []jen.Code {
	arguments := []jen.Code{text}
	for _, limit := range d.limits {
		arguments = append(arguments, jen.Lit(limit))
	}
	if d.shape == adjusts {
		arguments = append(arguments, field(d.field))
	}
	return arguments
}

// piece is a directive of a format, or the literal text between two.
type piece struct {
	// text is the directive's name, or the literal.
	text string
	// directive has only a width for a literal.
	directive
}

func (p piece) isLiteral() bool { return p.reader == "" }

// split gives the pieces of a format, and the parts that they give. It reports false if the format does not compile.
func split(format string) (pieces []piece, given parts, ok bool) {
	for rest := shorthands.Replace(format); rest != ""; {
		if rest[0] != '%' || strings.HasPrefix(rest, "%%") {
			rest = strings.TrimPrefix(rest, "%")
			pieces = appendLiteral(pieces, rest[:1])
			rest = rest[1:]
			continue
		}
		name := rest[:min(2, len(rest))]
		if name == "%:" {
			name = rest[:min(3, len(rest))]
		}
		found, known := directives[name]
		if !known || conflicts(given, found.gives) {
			return nil, 0, false
		}
		given |= found.gives
		pieces = append(pieces, piece{name, found})
		rest = rest[len(name):]
	}
	return pieces, given, true
}

// conflicts reports whether reading the parts next would overwrite, or miss the effect of, those read earlier.
func conflicts(earlier, next parts) bool {
	follows := func(first, then parts) bool { return earlier&first != 0 && next&then != 0 }
	return earlier&next != 0 || follows(halfOfDay, hour) || follows(month, dayOfYear) || follows(dayOfYear, month)
}

// appendLiteral adds text to the literal at the end of pieces, or starts one.
func appendLiteral(pieces []piece, text string) []piece {
	if len(pieces) == 0 || !pieces[len(pieces)-1].isLiteral() {
		pieces = append(pieces, piece{})
	}
	last := &pieces[len(pieces)-1]
	last.text += text
	last.width += len(text)
	return pieces
}
