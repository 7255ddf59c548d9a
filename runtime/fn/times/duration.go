package times

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// longUnits are the units that time.ParseDuration lacks, in the order in which a duration spells them.
var longUnits = [...]struct {
	suffix string
	length time.Duration
}{{"w", 7 * 24 * time.Hour}, {"d", 24 * time.Hour}}

// ParseDuration reads a duration of up to 292 years as time.ParseDuration does, which may start with weeks and days:
// 90m, -1.5s, 1w2d12h.
func ParseDuration(text string) (time.Duration, bool) {
	rest, isNegative := strings.CutPrefix(text, "-")
	if !isNegative {
		rest = strings.TrimPrefix(rest, "+")
	}
	if rest == "" {
		return 0, false
	}
	var long float64
	for _, unit := range longUnits {
		number, after, found := strings.Cut(rest, unit.suffix)
		if !found {
			continue
		}
		count, err := strconv.ParseFloat(number, 64)
		if err != nil || strings.Trim(number, "0123456789.") != "" || strings.ContainsAny(number, "eExX_") {
			return 0, false
		}
		long += math.Round(count * float64(unit.length))
		rest = after
	}
	short, ok := parseShortUnits(rest)
	if !ok || long+float64(short) >= math.MaxInt64 {
		return 0, false
	}
	total := time.Duration(long) + short
	if isNegative {
		return -total, true
	}
	return total, true
}

// parseShortUnits reads hours and what is shorter, without a sign. The empty text is zero.
func parseShortUnits(text string) (time.Duration, bool) {
	if text == "" {
		return 0, true
	}
	length, err := time.ParseDuration(text)
	return length, err == nil && text[0] != '-' && text[0] != '+'
}

// Duration is duration. It gives seconds.
func Duration(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("duration", v)
	if !ok {
		return value.Null()
	}
	length, ok := ParseDuration(strings.TrimSpace(text))
	if !ok {
		return c.Fail("duration: the text is not a duration such as 90s, 1h30m or 7d")
	}
	start := time.Unix(0, 0)
	return value.SecondsBetween(start.Add(length), start)
}

// Add is + for a time and seconds.
func Add(c *value.Context, t, seconds value.Value) value.Value {
	return shift(c, "+", "+"+outOfRange, t, seconds, 1)
}

// Subtract is - for a time and seconds.
func Subtract(c *value.Context, t, seconds value.Value) value.Value {
	return shift(c, "-", "-"+outOfRange, t, seconds, -1)
}

// Between is - for two times. It gives seconds.
func Between(c *value.Context, a, b value.Value) value.Value {
	if a.IsNull() || b.IsNull() {
		return value.Null()
	}
	x, leftOK := read(c, "-", a)
	y, rightOK := read(c, "-", b)
	if !leftOK || !rightOK {
		return value.Null()
	}
	return value.SecondsBetween(x, y)
}

// shift moves a time by seconds: ahead if direction is 1, and back if it is -1. tooFar is the failure for
// a time that is out of range.
func shift(c *value.Context, operator, tooFar string, v, seconds value.Value, direction int64) value.Value {
	if v.IsNull() || seconds.IsNull() {
		return value.Null()
	}
	t, ok := read(c, operator, v)
	if !ok {
		return value.Null()
	}
	number, ok := seconds.Number()
	if !ok {
		return c.Mistyped(operator, seconds, "a number of seconds after a time")
	}
	const beyondAnyTime = 1e12
	if math.Abs(number.Float64()) > beyondAnyTime {
		return c.Fail(tooFar)
	}
	whole, nanoseconds := splitSeconds(number.Float64())
	t = time.Unix(t.Unix()+direction*whole, int64(t.Nanosecond())+direction*nanoseconds)
	return written(c, tooFar, t.Unix(), t.Nanosecond())
}

// splitSeconds gives whole seconds and nanoseconds, both with the sign of seconds. It goes by the decimal spelling, so
// that the .1 of a large number is a tenth, and not the binary fraction nearest to it.
func splitSeconds(seconds float64) (whole, nanoseconds int64) {
	whole = int64(seconds)
	if float64(whole) == seconds {
		return whole, 0
	}
	var room [32]byte
	spelled := lex.View(strconv.AppendFloat(room[:0], seconds, 'f', -1, 64))
	fraction, _ := strconv.ParseFloat(spelled[strings.IndexByte(spelled, '.'):], 64) // a point and digits
	return whole, int64(math.Copysign(math.Round(fraction*1e9), seconds))
}
