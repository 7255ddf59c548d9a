package times_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pipec-dev/pipec/runtime/fn/times"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestWhatAFormatReads(t *testing.T) {
	instant.FixNow(new(time.Date(2021, 3, 1, 0, 0, 0, 0, time.UTC)))
	t.Cleanup(func() { instant.FixNow(nil) })
	// want is the time, or a part of the reason for the failure.
	for _, each := range []struct{ format, text, zone, want string }{
		{"%b %d %Y", "Mar  4 2026", "", "2026-03-04T00:00:00Z"},
		{"%A %b %e %Y", "wed MARCH 04 2026", "", "2026-03-04T00:00:00Z"},
		{"%m/%d/%Y %I:%M %p", "3/4/2026 12:05 am", "", "2026-03-04T00:05:00Z"},
		{"%F %H:%M %p", "2026-03-04 1:05 PM", "", "2026-03-04T13:05:00Z"},
		{"%F %T.%f", "2026-03-04 01:02:03.123456789999", "", "2026-03-04T01:02:03.123456789Z"},
		{"%T%3f%y%m%d", "01:02:03450260304", "", "2026-03-04T01:02:03.45Z"},
		{"%s.%f %z", "-2.5 +0100", "", "1969-12-31T23:59:57.5Z"},
		{"%s,%f", "-0,25", "", "1969-12-31T23:59:59.75Z"},
		{"%s.%f", "-2.000", "", "1969-12-31T23:59:58Z"},
		{"%s %T.%f", "-3 23:59:57.25", "", "1969-12-31T23:59:57.25Z"},
		{"%C%y-%j", "1904-366", "", "1904-12-31T00:00:00Z"},
		{"%G-W%V-%u", "2020-W53-7", "", "2021-01-03T00:00:00Z"},
		{"%Y %U", "2026 00", "", "2026-01-01T00:00:00Z"},
		{"%F %T%z", "2017-01-01 08:59:60+09", "", "2017-01-01T00:00:00Z"},

		{"%F", "2026-04-31", "", "no such date"},
		{"%F", "2100-02-29", "", "no such date"},
		{"%b %d", "Feb 30", "", "no such date"},
		{"%Y %j", "2026 366", "", "no such date"},
		{"%F %j", "2026-01-02 003", "", "no such date"},
		{"%G-W%V", "2025-W53", "", "no such date"},
		{"%Y %W %a", "2026 00 Mon", "", "no such date"},
		{"%F %T", "2026-03-04 10:00:60", "", "no such time"},
		{"%F %H %p", "2026-03-04 13 AM", "", "no such time"},
		{"%F/%Y", "2026-03-04/2025", "", "twice"},
		{"%F %T", "2026-03-04 24:00:00", "", "does not fit"},
		{"%d/%m/%Y", "04/03/26", "", "does not fit"},
		{"%Y%m%d", "2026115", "", "does not fit"},
		{"%F %T%z", "2026-03-04 10:00:00+0160", "", "does not fit"},
		{"%s", "1767225600000", "", "out of range"},

		{"%b %d %T.%f", "Dec 15 10:00:00.1900", "", "2020-12-15T10:00:00.19Z"},
		{"%b %d %H%M", "Mar 7 1900", "", "2021-03-07T19:00:00Z"},
		{"%b %d", "Feb 29", "", "2020-02-29T00:00:00Z"},
		{"%j", "366", "", "2020-12-31T00:00:00Z"},
		{"%F", "1900-03-04", "", "1900-03-04T00:00:00Z"},

		{"%F %R %Z", "2026-01-15 12:00 PST", "", "2026-01-15T20:00:00Z"},
		{"%F %R %Z", "2026-01-15 12:00 cest", "Asia/Tokyo", "2026-01-15T10:00:00Z"},
		{"%F %R %Z", "2026-01-15 12:00 +0545", "", "2026-01-15T06:15:00Z"},
		{"%F %R %Z", "2026-01-15 12:00 CST", "Asia/Shanghai", "2026-01-15T04:00:00Z"},
		{"%F %R %Z", "2026-11-01 01:30 CDT", "America/Chicago", "2026-11-01T06:30:00Z"},
		{"%F %R %Z", "2026-11-01 01:30 CST", "America/Chicago", "2026-11-01T07:30:00Z"},
		{"%F %R %z %Z", "2026-01-15 12:00 +0530 IST", "", "2026-01-15T06:30:00Z"},
		{"%F %R %Z", "2026-01-15 12:00 CST", "", "several meanings"},
		{"%F %R %Z", "2026-01-15 12:00 BST", "Europe/Berlin", "several meanings"},
		{"%F %R %Z", "2026-01-15 12:00 XYZ", "", "not known"},
	} {
		c := &value.Context{}
		layout := &times.Layout{Format: each.format}
		zone := value.If(each.zone == "", value.Null(), value.String(each.zone))
		got, _ := c.Text(times.Parse(c, value.String(each.text), layout, zone))
		got += c.TakeFailure()
		if !strings.Contains(got, each.want) {
			t.Errorf("%+v gives %q", each, got)
		}
		allocations := testing.AllocsPerRun(2, func() {
			c.Release(0)
			times.Parse(c, value.String(each.text), layout, zone)
		})
		if allocations != 0 {
			t.Errorf("%+v allocates", each)
		}
	}
}

func TestAFractionIsWrittenWithItsWidth(t *testing.T) {
	c := &value.Context{}
	got, _ := c.Text(times.Format(c, value.String("2026-01-01T00:00:07.012345678Z"), value.String("%S.%3f %f %%f %9f f")))
	if got != "07.012 012345 %f 012345678 f" {
		t.Errorf("got %q", got)
	}
}

func TestEpochSecondsAndTheirFractionAreWrittenAsOneNumber(t *testing.T) {
	for _, each := range []struct{ time, format, want string }{
		{"1969-12-31T23:59:57.5Z", "%s.%3f", "-2.500"},
		{"1969-12-31T23:59:59.75Z", "at %s,%f.", "at -0,250000."},
		{"1969-12-31T23:59:57.9996Z", "%s%3f", "-2001"},
		{"1969-12-31T23:59:58.0004Z", "%s.%3f", "-2.000"},
		{"1969-12-31T23:59:57.25Z", "%s %S.%3f %%s.%3f", "-3 57.250 %s.250"},
		{"1970-01-01T00:00:02.25Z", "%s.%3f", "2.250"},
	} {
		c := &value.Context{}
		got, _ := c.Text(times.Format(c, value.String(each.time), value.String(each.format)))
		if got != each.want {
			t.Errorf("%s as %q gives %q, want %q", each.time, each.format, got, each.want)
		}
	}
}
