package times_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The tests of compiled formats are in compiler/timeformat.

var spellings = []string{
	"2026-01-31T08:00:00Z", "2024-02-29 23:59:59.25+01:00", "2026-03-29T02:30:00", "1900-02-28T08:00:00.123456789-0930",
	"0000-01-01T00:00:00+00:00", "9999-12-31T23:59:59-00:00", "2026-04-30", "2026-12-30T08:00:00+01",
}

var berlin, _ = time.LoadLocation("Europe/Berlin") // package times embeds it

// requireAgreement holds the quick way to read RFC 3339 to instant.Parse, which leaves the work to the time package.
func requireAgreement(t *testing.T, text string) {
	t.Helper()
	for _, zone := range []*time.Location{time.UTC, berlin} {
		want := ""
		parsed, ok := instant.Parse(strings.TrimSpace(text), zone)
		if ok && parsed.Year() >= 0 && parsed.Year() <= 9999 {
			want = parsed.Format(time.RFC3339Nano)
		}
		c := &value.Context{}
		got, _ := c.Text(times.Parse(c, value.String(text), nil, value.String(zone.String())))
		if got != want {
			t.Fatalf("%q in %s gives %q, want %q", text, zone, got, want)
		}
	}
}

func TestRFC3339AgreesWithTheTimePackage(t *testing.T) {
	const alphabet = "001122334569 :+-.,ZzTt"
	random := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		text := spellings[random.IntN(len(spellings))]
		for range random.IntN(3) {
			at := random.IntN(len(text) + 1)
			letter := random.IntN(len(alphabet))
			text = text[:at] + alphabet[letter:letter+random.IntN(2)] + text[min(len(text), at+random.IntN(2)):]
		}
		requireAgreement(t, text)
	}
}

func FuzzRFC3339AgreesWithTheTimePackage(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(requireAgreement)
}

func TestToEpochRoundsDownAndFailsOnOverflow(t *testing.T) {
	for _, each := range []struct{ time, unit, want string }{
		{"1969-12-31T23:59:59.9999Z", "s", "-1"},
		{"1969-12-31T23:59:59.9999Z", "ms", "-1"},
		{"1969-12-31T23:59:59.9999Z", "ns", "-100000"},
		{"9999-12-31T23:59:59.9999999Z", "us", "253402300799999999"},
		{"2300-01-01T00:00:00Z", "ns", "10413792000000000000"},
		{"9999-01-01T00:00:00Z", "ns", "null"},
	} {
		c := &value.Context{}
		got := c.Encode(times.ToEpoch(c, value.String(each.time), value.String(each.unit)))
		if got != each.want {
			t.Errorf("%s in %s gives %s, want %s", each.time, each.unit, got, each.want)
		}
	}
}

func TestAnUnknownZoneFailsEachTime(t *testing.T) {
	c := &value.Context{}
	for range 2 {
		result := times.Parse(c, value.String(spellings[0]), nil, value.String("Europe/Nowhere"))
		failure := c.TakeFailure()
		if result.Exists() || !strings.Contains(failure, "needs a zone") {
			t.Errorf("got %s and %q", c.Encode(result), failure)
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	stamp := value.String("2026-01-31T08:00:00.25+01:00")
	milliseconds := value.String("ms")
	run := func(name string, call func(c *value.Context) value.Value) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for c := new(value.Context); b.Loop(); c.Release(0) {
				call(c)
			}
		})
	}
	run("parse_time", func(c *value.Context) value.Value { return times.Parse(c, stamp, nil, value.Null()) })
	run("to_epoch", func(c *value.Context) value.Value { return times.ToEpoch(c, stamp, milliseconds) })
	run("from_epoch", func(c *value.Context) value.Value {
		return times.FromEpoch(c, value.JSON("1767225600250"), milliseconds)
	})
	run("now", times.Now)
}
