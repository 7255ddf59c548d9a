package value

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestTimesOrderByTheirInstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	layouts := []string{time.RFC3339Nano, "2006-01-02T15:04:05.000Z07:00", "2006-01-02 15:04:05.000000000Z0700"}
	near := func(t time.Time) (time.Time, Value) {
		step := []time.Duration{50 * time.Millisecond, time.Second, 7 * time.Hour}[random.IntN(3)]
		t = t.Add(time.Duration(random.IntN(4)) * step)
		zone := time.FixedZone("", random.IntN(2)*900*(random.IntN(105)-48))
		text := t.In(zone).Format(layouts[random.IntN(len(layouts))])
		const hourAt = len("2006-01-02T")
		dropsZero := random.IntN(2) == 0
		if dropsZero && text[hourAt] == '0' {
			text = text[:hourAt] + text[hourAt+1:]
		}
		return t, String(text)
	}
	var c Context
	for range 50000 {
		start := time.Unix(random.Int64N(8e9)-2e9, 0)
		a, x := near(start)
		b, y := near(start)
		got, _ := c.Order(x, y)
		if got != a.Compare(b) {
			t.Fatalf("%s and %s give %d", x.text, y.text, got)
		}
	}
}

func TestOtherTextOrdersByItsBytes(t *testing.T) {
	const valid = "2026-02-28T00:00:00.5Z"
	var c Context
	for _, text := range []string{
		"2026-02-28", "2026-02-28T00:00:0", "2026-02-28T00:00:00Z and more", "2026-02-28T00:00:00.Z", "2026-02-28T00:00:00z00:00",
		"2026-02-29T00:00:00+23:00", "2026-01-32T00:00:00Z", "2026-02-27T99:00:00Z", "2026-02-28T01:00:00+25:00",
	} {
		got, _ := c.Order(String(text), String(valid))
		if got != strings.Compare(text, valid) {
			t.Errorf("%s gives %d", text, got)
		}
	}
}
