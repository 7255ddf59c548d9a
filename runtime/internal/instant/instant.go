// Package instant reads times as logs write them, and writes them in RFC 3339.
package instant

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Parse reads RFC 3339, also with a space for the T, an offset without its colon, or a date alone. A time
// without an offset is in zone.
func Parse(text string, zone *time.Location) (time.Time, bool) {
	const date = len(time.DateOnly)
	if len(text) > date && text[date] == 'T' && text[len(text)-1] == 'Z' {
		t, err := time.Parse(time.RFC3339, text) // as the program writes times itself
		return t.UTC(), err == nil
	}
	// The library has a fast path for RFC 3339 alone, so the other spellings are brought to that.
	layout := time.RFC3339
	spelled := append(make([]byte, 0, 48), text...)
	if len(text) > date && (text[date] == ' ' || text[date] == 't') {
		spelled[date] = 'T'
	}
	if strings.HasSuffix(text, "z") {
		spelled[len(text)-1] = 'Z'
	}
	switch offset := strings.LastIndexAny(text, "+-Zz"); {
	case len(text) <= date:
		layout = time.DateOnly
	case offset < date && zone == time.UTC:
		spelled = append(spelled, 'Z')
	case offset < date:
		layout = "2006-01-02T15:04:05"
	case len(text)-offset == len("+0100"):
		spelled = slices.Insert(spelled, len(text)-2, ':')
	}
	t, err := time.ParseInLocation(layout, lex.View(spelled), zone)
	return t.UTC(), err == nil
}

// FromEpoch gives the time that is a number of units after the start of 1970, if its year has four digits.
func FromEpoch(n value.Value, unit time.Duration) (t time.Time, ok bool) {
	number, isNumber := n.Number()
	perSecond := int64(time.Second / unit)
	seconds := number.Float64() / float64(perSecond)
	if !isNumber || seconds < startOfYear1 || seconds >= startOfYear10000 {
		return t, false
	}
	whole, isWhole := number.Int64()
	if isWhole {
		t = time.Unix(whole/perSecond, whole%perSecond*int64(unit))
	} else {
		// A float of this size is exact only to the microsecond.
		t = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	}
	return t.UTC(), true
}

// Of reads a time or a number of seconds, also one in a string.
func Of(c *value.Context, v value.Value) (time.Time, bool) {
	text, isText := c.Text(v)
	if !isText {
		return FromEpoch(v, time.Second)
	}
	t, isTime := Parse(text, time.UTC)
	if isTime {
		return t, true
	}
	return FromEpoch(c.Sniff(text), time.Second)
}

// OfEvent reads the time of an event as Unix microseconds, or says why it has none.
func OfEvent(c *value.Context, v value.Value) (micros int64, problem string) {
	if v.IsNull() {
		return 0, "the event has no time"
	}
	t, ok := Of(c, v)
	if !ok {
		return 0, "the time is neither RFC 3339 nor seconds since 1970 (from_epoch reads other units)"
	}
	return t.UnixMicro(), ""
}
