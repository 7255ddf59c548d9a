package syslog

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	gosyslog "github.com/leodido/go-syslog/v4"
	"github.com/leodido/go-syslog/v4/ciscoios"
	"github.com/leodido/go-syslog/v4/rfc3164"
	"github.com/leodido/go-syslog/v4/rfc5424"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/value"
)

// NotSyslog is the reason for text that Parse refuses.
const NotSyslog = "not a syslog message: it starts with neither a <priority> nor a time"

// Message is a parsed message. What it lacks is empty.
type Message struct {
	Facility, Severity, Host, App, ProcID, MsgID, Text string
	Time                                               time.Time
	StructuredData                                     map[string]map[string]string
}

var (
	facilities = strings.Fields("kern user mail daemon auth syslog lpr news uucp cron authpriv ftp ntp audit alert clock local0 local1 local2 local3 local4 local5 local6 local7")
	severities = strings.Fields("emerg alert crit err warning notice info debug")
)

type parsers struct{ modern, bsd, cisco gosyslog.Machine }

var pool = sync.Pool{New: func() any {
	lenient := []gosyslog.MachineOption{rfc3164.WithRFC3339(), rfc3164.WithSecondFractions(), rfc3164.WithLenientDay(), rfc3164.WithEmbeddedNewlines()}
	return &parsers{rfc5424.NewParser(), rfc3164.NewParser(lenient...), rfc3164.NewParser(append(lenient, rfc3164.WithCiscoIOSComponents(ciscoios.All))...)}
}}

// Parse reads a message. As RFC 3164 asks, what follows a valid priority and fits no grammar is all text.
// Log files leave the priority out.
func Parse(text string) (m Message, ok bool) {
	text = strings.TrimRight(text, "\r\n\x00")
	if digits, rest, found := strings.Cut(text[:min(len(text), 5)], ">"); found && strings.HasPrefix(digits, "<") {
		priority, err := strconv.ParseUint(digits[1:], 10, 8)
		if ok = err == nil && int(priority) < 8*len(facilities); !ok {
			return m, false
		}
		m.Facility, m.Severity, text = facilities[priority/8], severities[priority%8], rest+text[min(len(text), 5):]
	}
	m.Text = text
	p := pool.Get().(*parsers)
	defer pool.Put(p)
	for _, parser := range []gosyslog.Machine{p.modern, p.bsd, p.cisco} {
		if (parser == p.modern) != startsWithVersion(text) {
			continue
		}
		parsed, err := parser.Parse(append([]byte("<0>"), withoutYear(text)...))
		if err != nil {
			continue
		}
		filled := m
		if filled.fill(parsed, text); parser == p.modern || filled.reachesEndOf(text) {
			return filled, true
		}
	}
	return m, ok
}

func startsWithVersion(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	return len(rest) < len(text) && strings.HasPrefix(rest, " ")
}

// reachesEndOf is needed because the RFC 3164 parser can stop early, and report no error.
func (m *Message) reachesEndOf(text string) bool {
	if m.Text == "" {
		return m.App != "" && strings.HasSuffix(strings.TrimSpace(text), ":")
	}
	return strings.HasSuffix(text, m.Text)
}

// withoutYear turns "Oct 10 2026 12:34:56", as firewalls write it, into the standard's form.
func withoutYear(text string) string {
	if yearOf(text) == 0 {
		return text
	}
	return text[:len("Oct 10 ")] + text[len("Oct 10 2026 "):]
}

func yearOf(text string) int {
	if len(text) < len("Oct 10 2026 12:") || text[6] != ' ' || text[11] != ' ' || text[14] != ':' {
		return 0
	}
	year, _ := strconv.Atoi(text[7:11]) // 0 if it is none
	return year
}

func (m *Message) fill(parsed gosyslog.Message, text string) {
	var base gosyslog.Base
	switch parsed := parsed.(type) {
	case *rfc5424.SyslogMessage:
		base, m.StructuredData = parsed.Base, valueOf(parsed.StructuredData)
	case *rfc3164.SyslogMessage:
		base = parsed.Base
	}
	m.Host, m.App, m.ProcID, m.MsgID = valueOf(base.Hostname), valueOf(base.Appname), valueOf(base.ProcID), valueOf(base.MsgID)
	m.Text, m.Time = strings.TrimPrefix(valueOf(base.Message), format.ByteOrderMark), valueOf(base.Timestamp)
	if year := yearOf(text); base.Timestamp != nil && year != 0 {
		m.Time = m.Time.AddDate(year, 0, 0)
	} else if base.Timestamp != nil && m.Time.Year() == 0 {
		m.Time = instant.InRecentYear(m.Time)
	}
}

func valueOf[T any](pointer *T) (zero T) {
	if pointer == nil {
		return zero
	}
	return *pointer
}

// Record gives the message as an event's fields.
func (m *Message) Record(c *value.Context) value.Value {
	record := c.NewRecord()
	if !m.Time.IsZero() {
		record.Put("timestamp", value.String(m.Time.UTC().Format(time.RFC3339Nano)))
	}
	for _, field := range [...][2]string{{"facility", m.Facility}, {"severity", m.Severity}, {"host", m.Host}, {"app", m.App}, {"procid", m.ProcID}, {"msgid", m.MsgID}} {
		if field[1] != "" {
			record.Put(field[0], value.String(field[1]))
		}
	}
	if len(m.StructuredData) > 0 {
		elements := c.NewRecord()
		for _, id := range slices.Sorted(maps.Keys(m.StructuredData)) {
			parameters := c.NewRecord()
			for _, name := range slices.Sorted(maps.Keys(m.StructuredData[id])) {
				parameters.Put(name, value.String(m.StructuredData[id][name]))
			}
			elements.Put(id, parameters.Done())
		}
		record.Put("structured_data", elements.Done())
	}
	return record.Put("message", value.String(m.Text)).Done()
}
