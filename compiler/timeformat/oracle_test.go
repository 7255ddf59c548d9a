package timeformat_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/value"
)

// zones has one with summer time, one whose clocks move by half an hour, and one whose clocks were reset in 1900.
var zones = []string{"UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Anchorage"}

var locations = func() map[string]*time.Location {
	byName := map[string]*time.Location{}
	for _, name := range zones {
		byName[name], _ = time.LoadLocation(name) // package times embeds them
	}
	return byName
}()

// oracle is parse_time by timefmt-go and the time package alone. It gives "" for a failure.
func oracle(text, format, zone string) string {
	text = strings.TrimSpace(text)
	t, err := timefmt.ParseInLocation(text, format, locations[zone])
	if err != nil {
		return ""
	}
	if t.Year() == 1900 && !strings.Contains(text, "1900") {
		horizon := time.Now().AddDate(0, 0, 7)
		years := horizon.Year() - 1900
		if t.AddDate(years, 0, 0).After(horizon) {
			years--
		}
		t = t.AddDate(years, 0, 0)
	}
	t = t.UTC()
	if t.Year() < 0 || t.Year() > 9999 {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

func requireAgreement(t *testing.T, layout *times.Layout, text, zone string) {
	t.Helper()
	before := oracle(text, layout.Format, zone)
	c := &value.Context{}
	got, _ := c.Text(times.Parse(c, value.String(text), layout, value.String(zone)))
	// The result for a text without a year changes at one moment, which may have just passed.
	if got != before && got != oracle(text, layout.Format, zone) {
		t.Fatalf("%q as %q in %s gives %q, want %q", text, layout.Format, zone, got, before)
	}
}

func someTime(random *rand.Rand) time.Time {
	years := [][2]int{{0, 10000}, {1899, 1902}, {1965, 2110}, {2024, 2030}}[random.IntN(4)]
	offset := time.FixedZone("UTC", 900*(random.IntN(105)-48))
	year := years[0] + random.IntN(years[1]-years[0])
	return time.Date(year, 1, 1+random.IntN(365), 0, 0, random.IntN(86400), random.IntN(1e9), offset)
}

// misspell replaces, inserts or deletes a byte.
func misspell(random *rand.Rand, text string) string {
	const alphabet = "001122334569 :+-./ZTaAmMpP\t\xff"
	at := random.IntN(len(text) + 1)
	letter := random.IntN(len(alphabet))
	return text[:at] + alphabet[letter:letter+random.IntN(2)] + text[min(len(text), at+random.IntN(2)):]
}

func TestCompiledFormatsAgreeWithTheInterpreter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range samples {
		for range 10000 {
			text := timefmt.Format(someTime(random), layout.Format)
			for range random.IntN(3) {
				text = misspell(random, text)
			}
			requireAgreement(t, layout, text, zones[random.IntN(len(zones))])
		}
	}
}

var usualTime = time.Date(2026, 10, 14, 13, 55, 36, 123456000, time.UTC)

func TestTheUsualSpellingNeedsNoInterpreter(t *testing.T) {
	for _, layout := range samples {
		text := timefmt.Format(usualTime, layout.Format)
		want := oracle(text, layout.Format, "UTC")
		// The interpreter would fail on this format.
		alone := &times.Layout{Format: "%", Read: layout.Read}
		c := &value.Context{}
		got, _ := c.Text(times.Parse(c, value.String(text), alone, value.Null()))
		if got != want {
			t.Errorf("%q as %q gives %q, want %q", text, layout.Format, got, want)
		}
	}
}

func FuzzCompiledFormatsAgreeWithTheInterpreter(f *testing.F) {
	for i, layout := range samples {
		f.Add(uint8(i), uint8(i), timefmt.Format(usualTime, layout.Format))
	}
	f.Fuzz(func(t *testing.T, sample, zone uint8, text string) {
		requireAgreement(t, samples[int(sample)%len(samples)], text, zones[int(zone)%len(zones)])
	})
}

func BenchmarkParse(b *testing.B) {
	for _, each := range []struct {
		name   string
		layout *times.Layout
		zone   value.Value
	}{
		{"access_log", samples[0], value.Null()},
		{"syslog", samples[1], value.Null()},
		{"named_zone", samples[2], value.String("Europe/Berlin")},
		{"fraction", samples[3], value.Null()},
	} {
		texts := make([]value.Value, 256)
		for i := range texts {
			texts[i] = value.String(timefmt.Format(usualTime.Add(time.Duration(i)*123457*time.Second), each.layout.Format))
		}
		run := func(layout *times.Layout) func(*testing.B) {
			return func(b *testing.B) {
				b.ReportAllocs()
				c := &value.Context{}
				for i := 0; b.Loop(); i++ {
					times.Parse(c, texts[uint8(i)], layout, each.zone)
					c.Release(0)
				}
			}
		}
		b.Run(each.name+"/compiled", run(each.layout))
		b.Run(each.name+"/interpreted", run(&times.Layout{Format: each.layout.Format}))
	}
}
