package syslog

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
)

// NotSyslog is the reason for text that Read refuses.
const NotSyslog = "not a syslog message: it starts with neither a <priority> nor a time"

// Message is a message that has been read. Its strings share the text that it was read from. What it lacks is empty.
type Message struct {
	Facility, Severity, Host, App, ProcID, MsgID, Text string

	stamp stamp
	// structuredData is a run of valid elements, as they were written.
	structuredData string
	// isRelayed is set while reading a header that follows a relay's. No third one is looked for.
	isRelayed bool
}

var (
	facilities = strings.Fields("kern user mail daemon auth syslog lpr news uucp cron authpriv ftp ntp audit alert clock local0 local1 local2 local3 local4 local5 local6 local7")
	severities = strings.Fields("emerg alert crit err warning notice info debug")
)

// Read makes m the message in a text, or reports that there is none. As RFC 3164 asks, what follows a valid priority
// and is no header is all text. Log files leave the priority out.
func (m *Message) Read(text string) bool {
	*m = Message{}
	text = m.readPriority(withoutOctetCount(trimEnd(text)))
	hasPriority := m.Severity != ""
	hasHeader := m.readHeader(skipSpaces(text))
	if !hasHeader {
		m.Text = text
	}
	m.Text = strings.TrimPrefix(m.Text, format.ByteOrderMark)
	if !hasPriority && !hasHeader {
		*m = Message{}
		return false
	}
	return true
}

// trimEnd removes what senders end a message with.
func trimEnd(text string) string {
	for text != "" {
		last := text[len(text)-1]
		if last != '\n' && last != '\r' && last != 0 {
			break
		}
		text = text[:len(text)-1]
	}
	return text
}

// withoutOctetCount removes the length that RFC 6587 puts in front of a message, if it is right. It may count a line end.
func withoutOctetCount(text string) string {
	count, digits := leadingNumber(text)
	if digits == 0 || !strings.HasPrefix(text[digits:], " <") {
		return text
	}
	message := text[digits+1:]
	if count < len(message) || count > len(message)+len("\r\n") {
		return text
	}
	return message
}

// readPriority reads <38>, if the text starts with such, and gives the rest.
func (m *Message) readPriority(text string) string {
	if at(text, 0) != '<' {
		return text
	}
	priority, digits := leadingNumber(text[1:])
	if digits == 0 || digits > 3 || at(text, 1+digits) != '>' || priority >= len(facilities)*len(severities) {
		return text
	}
	m.setPriority(priority)
	return text[digits+2:]
}

// setPriority takes a valid priority, which is eight times the facility's number plus the severity's.
func (m *Message) setPriority(priority int) {
	m.Facility = facilities[priority/8]
	m.Severity = severities[priority%8]
}

// readHeader reads all that follows the priority. If that is no header, it leaves m as it was.
func (m *Message) readHeader(text string) bool {
	_, digits := leadingNumber(text)
	hasVersion := digits >= 1 && digits <= 3 && at(text, digits) == ' '
	if hasVersion {
		ok := m.readVersioned(skipSpaces(text[digits:]))
		if ok {
			return true
		}
	}
	ok := m.readTimed(text)
	if ok {
		return true
	}
	var cisco ciscoHeader
	ok = cisco.read(text)
	hasPriority := m.Severity != ""
	if ok && (hasPriority || cisco.stamp.text != "") {
		m.stamp = cisco.stamp
		cisco.fill(m)
		return true
	}
	if !hasPriority {
		return false
	}
	// With no time before it, a word and a colon may as well be a host or the start of a sentence.
	t, ok := readTag(text)
	if !ok || t.app == "" || !isNumber(t.procID) {
		return false
	}
	m.setTag(t)
	return true
}

// readTimed reads a header that starts with its time, as that of RFC 3164 does.
func (m *Message) readTimed(text string) bool {
	rest, ok := m.stamp.read(text)
	if !ok {
		return false
	}
	hasPriority := m.Severity != ""
	rest, hasColon := cutColon(rest)
	if hasColon {
		m.readAfterColon(rest)
	} else {
		m.readHostAndTag(skipSpaces(rest))
	}
	if m.App == "" && m.stamp.style != traditional && !hasColon {
		m.readFields(skipSpaces(rest), doubtful)
	}
	// Many logs that are not syslog start with a time of some other style.
	if !hasPriority && m.stamp.style == unusual && (m.Host == "" || m.App == "") {
		*m = Message{}
		return false
	}
	return true
}

// readAfterColon reads what follows a time that ends in a colon. Only Cisco's tag shows a word there to be the host.
func (m *Message) readAfterColon(text string) {
	var cisco ciscoHeader
	ok := cisco.read(text)
	if ok && cisco.stamp.text == "" {
		cisco.fill(m)
	} else {
		m.readTagAndText(text)
	}
}

// readHostAndTag reads what follows the time in RFC 3164. Either may be missing.
func (m *Message) readHostAndTag(text string) {
	word, rest := cutWord(text)
	if isFacilityAndSeverity(word) {
		m.setLevel(word)
		text = skipSpaces(rest)
		word, rest = cutWord(text)
	}
	host, fit := readHost(word, rest)
	if fit == noHost && m.stamp.startsWithYear() {
		host, fit = readNexusHost(word, rest)
	}
	if m.stamp.style == unusual {
		fit = min(fit, fitOnItsOwn(host))
	}
	if fit == noHost {
		m.readWithoutHost(text)
		return
	}

	rest = skipSpaces(rest)
	if at(rest, 0) == ':' && endsWord(rest, 1) {
		rest = skipSpaces(rest[1:])
	}
	m.readTagAndText(rest)
	if m.App == "" {
		m.readTagAfterLevel(cutWord(rest))
	}
	if fit == hostBeforeTag && m.App == "" {
		m.ProcID = ""
		m.Text = text
		return
	}
	m.Host = orEmpty(host)
	if m.ProcID == "" && !m.isRelayed {
		m.readRelayed(rest)
	}
}

// readWithoutHost reads what follows the time where no host does. VMware's files have a level there.
func (m *Message) readWithoutHost(text string) {
	m.readTagAndText(text)
	if m.App != "" {
		return
	}
	word, rest := cutWord(text)
	if word == "error" {
		word = "err"
	}
	m.readTagAfterLevel(word, rest)
}

func (m *Message) readTagAndText(text string) {
	t, ok := readTag(text)
	if ok {
		m.setTag(t)
	} else {
		m.Text = text
	}
}

func (m *Message) setTag(t tag) {
	m.App = orEmpty(t.app)
	m.ProcID = orEmpty(t.procID)
	m.Text = t.text
}

// orEmpty gives a field's value, where a hyphen stands for none.
func orEmpty(field string) string {
	if field == "-" {
		return ""
	}
	return field
}
