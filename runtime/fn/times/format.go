package times

import (
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/strftime"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Format is format_time.
func Format(c *value.Context, v, format value.Value) value.Value {
	t, ok := read(c, "format_time", v)
	if !ok {
		return value.Null()
	}
	layout, _ := c.Text(format)
	buffer := c.Buffer()
	*buffer = appendFormatted(*buffer, t.UTC(), layout)
	return value.String(lex.View(*buffer))
}

// appendFormatted leaves all but fractions to timefmt-go, which knows only microseconds.
func appendFormatted(dst []byte, t time.Time, format string) []byte {
	unwritten := 0
	lastF := strings.LastIndexByte(format, 'f')
	// epoch is the latest %s. It is noted only for a time before 1970.
	var epoch strftime.Piece
	for start := 0; start < lastF; {
		p := strftime.Cut(format, start)
		start = p.End()
		if p.Verb == 's' && t.Unix() < 0 {
			epoch = p
		}
		if p.Verb != 'f' {
			continue
		}
		point := format[epoch.End():p.Start]
		if epoch.Verb == 's' && (point == "" || isDecimalPoint(point)) {
			dst = timefmt.AppendFormat(dst, t, format[unwritten:epoch.Start])
			dst = appendNegativeEpoch(dst, t, point, p.Digits())
		} else {
			dst = timefmt.AppendFormat(dst, t, format[unwritten:p.Start])
			dst = appendFraction(dst, t.Nanosecond(), p.Digits())
		}
		unwritten = p.End()
	}
	return timefmt.AppendFormat(dst, t, format[unwritten:])
}

// appendNegativeEpoch appends %s.%f for a time before 1970 as one decimal number, whose sign covers the fraction too.
// Like any other format, it rounds towards the past.
func appendNegativeEpoch(dst []byte, t time.Time, point string, digits int) []byte {
	seconds := -t.Unix()
	nanosecond := t.Nanosecond() - t.Nanosecond()%int(lastDigitWorth[min(digits, len(lastDigitWorth)-1)])
	if nanosecond > 0 {
		seconds--
		nanosecond = int(time.Second) - nanosecond
	}
	dst = append(dst, '-')
	dst = strconv.AppendInt(dst, seconds, 10)
	dst = append(dst, point...)
	return appendFraction(dst, nanosecond, digits)
}

// appendFraction appends the first digits of a fraction of a second.
func appendFraction(dst []byte, nanosecond, digits int) []byte {
	for range digits {
		dst = append(dst, '0'+byte(nanosecond/1e8))
		nanosecond = nanosecond % 1e8 * 10
	}
	return dst
}
