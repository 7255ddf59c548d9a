package instant

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/value"
)

// A count since 1970 shows its unit by its size. Up to 11 digits are seconds, which last until the year 5138. Up to 14
// are milliseconds, up to 17 microseconds, and more are nanoseconds. That is right for all times since 1973.
const (
	secondsDigits     = 11
	nanosecondsDigits = secondsDigits + 9
)

// OfAnyUnit is Of, but also reads milliseconds, microseconds and nanoseconds, which it tells apart by their size.
func OfAnyUnit(c *value.Context, v value.Value) (time.Time, bool) {
	t, ok := Of(c, v)
	text, isText := c.Text(v)
	if isText && strings.Contains(text, ":") {
		return t, ok
	}
	if isText {
		v = c.Sniff(text)
	}
	number, isNumber := v.Number()
	count := number.Float64()
	switch {
	case !isNumber || count < 1e11:
		return t, ok
	case count < 1e14:
		return FromEpoch(v, time.Millisecond)
	case count < 1e17:
		return FromEpoch(v, time.Microsecond)
	}
	return FromEpoch(v, time.Nanosecond)
}

// AppendSeconds appends a JSON number that counts from 1970 in any of OfAnyUnit's units, as seconds. It moves the
// decimal point, so no digit is lost. A number that is already seconds, or is too large to be a time, stays as it is.
func AppendSeconds(dst []byte, number string) []byte {
	start := len(dst)
	dst = appendWithoutExponent(dst, number)
	digits := bytes.IndexByte(dst[start:], '.')
	if digits < 0 {
		digits = len(dst) - start
		dst = append(dst, '.')
	}
	if number[0] == '-' || digits <= secondsDigits || digits > nanosecondsDigits {
		return append(dst[:start], number...)
	}
	oldPoint := start + digits
	// The point moves left by the least multiple of three that leaves at most secondsDigits before it.
	point := oldPoint - (digits-secondsDigits+2)/3*3
	copy(dst[point+1:], dst[point:oldPoint])
	dst[point] = '.'
	dst = bytes.TrimRight(dst, "0")
	return bytes.TrimSuffix(dst, []byte("."))
}

func appendWithoutExponent(dst []byte, number string) []byte {
	if !strings.ContainsAny(number, "eE") {
		return append(dst, number...)
	}
	count, _ := strconv.ParseFloat(number, 64) // one that is out of range gives "+Inf", which is too short to be moved
	return strconv.AppendFloat(dst, count, 'f', -1, 64)
}
