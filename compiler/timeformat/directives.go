package timeformat

import (
	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/runtime/strftime"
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
	// field names a field of times.Fields, and reader names the function that reads its value.
	field, reader string
	// limits are the reader's arguments after the text.
	limits []int
	// gives are the parts of the time that the directive sets. No other directive of the format may set them.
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
	"%j":  {shape: fills, reader: "DayOfYear", gives: month | day},
	"%a":  {width: 3, shape: checks, reader: "IsShortWeekday"},
	"%A":  {shape: checks, reader: "SkipLongWeekday"},
	"%H":  {width: 2, field: "Hour", reader: "TwoDigits", limits: []int{0, 23}, gives: hour},
	"%k":  {field: "Hour", reader: "Padded", limits: []int{0, 23}, gives: hour},
	"%I":  {width: 2, field: "Hour", reader: "Hour12", gives: hour},
	"%l":  {field: "Hour", reader: "PaddedHour12", gives: hour},
	"%p":  {width: 2, shape: adjusts, field: "Hour", reader: "HalfOfDay", gives: halfOfDay},
	"%M":  {width: 2, field: "Minute", reader: "TwoDigits", limits: []int{0, 59}, gives: minute},
	"%S":  {width: 2, field: "Second", reader: "TwoDigits", limits: []int{0, 59}, gives: second},
	"%f":  {field: "Nanosecond", reader: "Fraction", gives: fraction},
	"%s":  {shape: fills, reader: "Epoch", gives: ^fraction},
	"%z":  {field: "Offset", reader: "Offset", gives: offset},
	"%:z": {field: "Offset", reader: "ColonOffset", gives: offset},
	"%Z":  {field: "Offset", reader: "ZoneName", gives: offset},
	"%-m": {field: "Month", reader: "Padded", limits: []int{1, 12}, gives: month},
	"%-M": {field: "Minute", reader: "Padded", limits: []int{0, 59}, gives: minute},
	"%-S": {field: "Second", reader: "Padded", limits: []int{0, 59}, gives: second},
	"%t":  {shape: checks, reader: "SkipSpace"},
}

// unpadded gives, by its verb, the name among the directives for a number that may lack its leading zero.
var unpadded = map[rune]string{'m': "%-m", 'd': "%e", 'e': "%e", 'H': "%k", 'k': "%k", 'I': "%l", 'l': "%l", 'M': "%-M", 'S': "%-S"}

// nameOf gives the key in directives that says how to read p. The map may have no such key.
func nameOf(p strftime.Piece) string {
	switch {
	case p.Verb == 'f':
		return "%f"
	case p.Digits() > 0 && !p.HasAllDigits():
		return unpadded[p.Verb]
	}
	return p.Text
}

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
	// For a literal, only the width of directive is set.
	directive
}

func (p piece) isLiteral() bool { return p.reader == "" }

// split gives the pieces of a format, and the parts that they give. It reports false if the format does not compile.
func split(format string) (pieces []piece, given parts, ok bool) {
	expanded := strftime.Expand(format)
	for i, p := range expanded {
		if p.Verb == strftime.Literal {
			pieces = appendLiteral(pieces, p.Text)
			continue
		}
		found, known := directives[nameOf(p)]
		lacksYear := p.Verb == 'j' && given&year == 0
		runsOn := p.Verb == 'f' && i+1 < len(expanded) && expanded[i+1].StartsWithDigit()
		if !known || lacksYear || runsOn || conflicts(given, found.gives) {
			return nil, 0, false
		}
		given |= found.gives
		pieces = append(pieces, piece{p.Text, found})
	}
	return pieces, given, true
}

// conflicts reports whether reading the parts next would overwrite, or miss the effect of, those read earlier.
func conflicts(earlier, next parts) bool {
	return earlier&next != 0 || earlier&halfOfDay != 0 && next&hour != 0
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
