package syslog

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// knownSecond remembers the second of the time that was last parsed, since neighbouring events mostly fall in the same
// second.
type knownSecond struct {
	// second and zone are as the event spelled them.
	second, zone []byte
	// stamp is the header's time up to that second.
	stamp []byte
}

// spelledTime is the parts of a text such as 2026-03-04T05:06:07.123+01:00. fraction has only the digits.
type spelledTime struct{ second, fraction, zone string }

// splitTime gives no parts for a text of another shape. It does not check that the parts make a time.
func splitTime(text string) spelledTime {
	const hourEnd, minuteEnd, secondEnd = len("2006-01-02T15"), len("2006-01-02T15:04"), len(time.DateTime)
	if len(text) < secondEnd || text[hourEnd] != ':' || text[minuteEnd] != ':' {
		return spelledTime{}
	}
	rest := text[secondEnd:]
	if rest == "" || rest[0] != '.' && rest[0] != ',' {
		return spelledTime{second: text[:secondEnd], zone: rest}
	}
	end := 1
	for end < len(rest) && '0' <= rest[end] && rest[end] <= '9' {
		end++
	}
	if end == 1 {
		return spelledTime{}
	}
	return spelledTime{second: text[:secondEnd], fraction: rest[1:end], zone: rest[end:]}
}

func (k *knownSecond) includes(t spelledTime) bool {
	return t.second != "" && t.second == string(k.second) && t.zone == string(k.zone)
}

func (c *composer) readTime(h *header, json string) (fits bool) {
	text, _ := c.out.Text(value.JSON(json))
	spelled := splitTime(text)
	if c.latest.includes(spelled) {
		c.stamp = c.appendInSecond(c.stamp[:0], c.latest.stamp, spelled.fraction)
		h.stamp = lex.View(c.stamp)
		return true
	}
	at, isTime := instant.OfAnyUnit(&c.out.Context, value.JSON(json))
	if !isTime || !instant.Writable(at.Unix()) {
		return false
	}
	c.stamp = c.appendTime(c.stamp[:0], at)
	h.stamp = lex.View(c.stamp)
	if spelled.second != "" {
		c.latest.second = append(c.latest.second[:0], spelled.second...)
		c.latest.zone = append(c.latest.zone[:0], spelled.zone...)
		c.latest.stamp = append(c.latest.stamp[:0], c.stamp[:c.secondLength()]...)
	}
	return true
}

// secondLength is how much of a header's time comes before the fraction.
func (l *layout) secondLength() int {
	if l.isTraditional {
		return len(time.Stamp)
	}
	return len(time.DateTime)
}

// appendInSecond appends what appendTime would, given its text up to the second, and the digits of the fraction.
func (l *layout) appendInSecond(dst, second []byte, fraction string) []byte {
	dst = append(dst, second...)
	if l.isTraditional {
		return dst
	}
	const microsecondDigits = 6
	fraction = strings.TrimRight(fraction[:min(len(fraction), microsecondDigits)], "0")
	if fraction != "" {
		dst = append(append(dst, '.'), fraction...)
	}
	return append(dst, 'Z')
}

func (l *layout) appendTime(dst []byte, at time.Time) []byte {
	if l.isTraditional {
		return at.UTC().AppendFormat(dst, time.Stamp)
	}
	year, month, day, seconds := instant.Split(at.Unix())
	var room [len(time.RFC3339Nano) + len(`""`)]byte
	quoted := instant.AppendJSON(room[:0], year, month, day, seconds, at.Nanosecond()/1000*1000)
	return append(dst, quoted[1:len(quoted)-1]...)
}
