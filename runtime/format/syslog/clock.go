package syslog

import (
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
)

// Clock supplies what a header's time leaves out: the zone and the year. It serves messages that arrive together.
type Clock struct {
	// Zone is the senders' time zone. If it is nil, a time with no zone is in UTC, and a time with an unclear zone is
	// unknown.
	Zone *instant.Zone
	// now is read when a year is first missing.
	now time.Time
}

// appendTime appends a time as a JSON string, in UTC. It reports false if the instant is not certain.
func (c *Clock) appendTime(json []byte, s *stamp) ([]byte, bool) {
	unix, year, ok := c.instantOf(s)
	if !ok {
		return json, false
	}
	month, day, seconds := s.month, s.day, s.seconds
	if unix != instant.Midnight(year, month, day)+int64(seconds) {
		year, month, day, seconds = instant.Split(unix)
	}
	return instant.AppendJSON(json, year, month, day, seconds, s.nanosecond), true
}

// instantOf gives a time in seconds since 1970, and the year on the sender's clock. It reports false if that is not certain.
func (c *Clock) instantOf(s *stamp) (unix int64, year int, ok bool) {
	if s.isUnreadable {
		return 0, 0, false
	}
	year = s.year
	if !s.hasYear {
		if c.now.IsZero() {
			c.now = instant.Now()
		}
		year = instant.RecentYear(c.now, s.month, s.day, s.seconds)
	}
	unix, ok = c.unix(s, instant.Midnight(year, s.month, s.day)+int64(s.seconds))
	return unix, year, ok && instant.Writable(unix)
}

// unix gives the time at which the sender's clock showed wall, which is in seconds since it showed the start of 1970.
func (c *Clock) unix(s *stamp, wall int64) (unix int64, ok bool) {
	if s.hasOffset {
		return wall - int64(s.offset), true
	}
	if s.zoneName != "" {
		offset, meaning := c.Zone.OffsetOfName(s.zoneName, wall)
		if meaning == instant.Resolved {
			return wall - offset, true
		}
	}
	if c.Zone == nil {
		return wall, s.zoneName == ""
	}
	return c.Zone.Unix(wall), true
}

// certainty ranks how well a time tells its instant without a Clock's help. Higher is better.
func (s *stamp) certainty() int {
	_, meaning := instant.UTC.OffsetOfName(s.zoneName, 0)
	switch {
	case s.isUnreadable || s.isUnsynchronized || s.zoneName != "" && meaning != instant.Resolved:
		return 0
	case s.zoneName == "" && !s.hasOffset:
		return 1
	}
	return 2
}
