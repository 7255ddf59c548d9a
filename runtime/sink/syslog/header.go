package syslog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// header has the fields of an event for which a syslog message has a place.
type header struct {
	facility, severity       int
	host, app, procID, msgID string
	// stamp is the timestamp and data the structured data, both already formatted for the message.
	stamp, data string

	message, timeText string
	hasMessage        bool
	// hasOthers says that the event has a field that the syslog format does not give.
	hasOthers bool
	// misfit names a field whose value the header cannot hold.
	misfit string
	// isTagInText says that the text starts with the app and its colon, as CEF and LEEF do.
	isTagInText bool
}

// The priority of an event without one is user.notice, as in section 4.3.3 of RFC 3164.
const (
	defaultFacility = 1
	defaultSeverity = 5
)

// The lengths that section 6 of RFC 5424 allows.
const (
	longestHost   = 255
	longestApp    = 48
	longestProcID = 128
	longestName   = 32
)

// scannedField is one of knownFields whose place the program's scan notes.
type scannedField struct {
	key  string
	span scan.Field
}

func (c *composer) readHeader(h *header, e *event.Event) {
	*h = header{facility: defaultFacility, severity: defaultSeverity, stamp: lex.View(c.now)}
	for _, field := range c.scanned {
		span := e.Spans[field.span]
		if span.Start != span.End {
			c.takeField(h, field.key, e.JSON[span.Start:span.End], e)
		}
	}
	for _, key := range c.unscanned {
		json := lex.Member(e.JSON, key)
		if json != "" {
			c.takeField(h, key, json, e)
		}
	}
	h.hasOthers = h.hasMessage && hasOtherFields(e.JSON)
}

// findFields splits knownFields into those whose places the scan has already found, and those that need a search in
// each event.
func (c *composer) findFields() {
	c.scanned = c.scanned[:0]
	c.unscanned = c.unscanned[:0]
	for _, key := range knownFields {
		node := c.out.Table.Root.Child(key)
		if node == nil {
			c.unscanned = append(c.unscanned, key)
		} else {
			c.scanned = append(c.scanned, scannedField{key, node.Field})
		}
	}
}

func (c *composer) takeField(h *header, key, json string, e *event.Event) {
	fits := c.readField(h, key, json, e)
	if !fits && json != "null" && json != `""` {
		h.misfit = key
	}
}

// knownFields are the fields that the syslog format gives. The schema lists them too, so that the scan finds them.
var knownFields = []string{"timestamp", "timestamp_text", "facility", "severity", "host", "app", "procid", "msgid", "structured_data", "message"}

// hasOtherFields passes over source_type, which the source adds, and which is no part of a relayed message.
func hasOtherFields(json string) bool {
	for quoted := range lex.Members(json) {
		key := lex.KeyText(quoted)
		if key != "source_type" && !slices.Contains(knownFields, key) {
			return true
		}
	}
	return false
}

// readField reports false for a field of the header whose value does not fit.
func (c *composer) readField(h *header, key, json string, e *event.Event) (fits bool) {
	switch key {
	case "timestamp":
		return c.readTime(h, c.out.InZone(json, c.zonedTime, e))
	case "facility":
		return setCode(&h.facility, syslog.FacilityCode(c.word(json)))
	case "severity":
		return setCode(&h.severity, syslog.SeverityCode(c.word(json)))
	case "host":
		return setWord(&h.host, c.word(json), c.isHost)
	case "app":
		return setWord(&h.app, c.word(json), c.isApp)
	case "procid":
		return setWord(&h.procID, c.word(json), c.isProcID)
	case "msgid":
		return setWord(&h.msgID, c.word(json), isMsgID)
	case "structured_data":
		return c.readData(h, json)
	case "message":
		h.message, h.hasMessage = c.out.Text(value.JSON(json))
	case "timestamp_text":
		h.timeText = c.out.Format(value.JSON(json))
	}
	return true
}

// word gives the text of a string or a number, or else "".
func (c *composer) word(json string) string {
	v := value.JSON(json)
	if v.Kind()&(value.KindString|value.KindNumber) == 0 {
		return ""
	}
	return c.out.Format(v)
}

func setCode(field *int, code int) (fits bool) {
	if code >= 0 {
		*field = code
	}
	return code >= 0
}

func setWord(field *string, word string, isValid func(string) bool) (fits bool) {
	fits = isValid(word)
	if fits {
		*field = word
	}
	return fits
}

// isWord reports whether a text is printable ASCII without a space, and not the hyphen that stands for none.
func isWord(text string, longest int) bool {
	for i := range len(text) {
		if text[i] <= ' ' || text[i] > '~' {
			return false
		}
	}
	return text != "" && text != "-" && len(text) <= longest
}

// In RFC 3164, only punctuation shows where the host and the parts of the tag end.

func (l *layout) isHost(text string) bool {
	isAmbiguous := l.isTraditional && (strings.ContainsAny(text, "[]") || strings.HasSuffix(text, ":"))
	return isWord(text, longestHost) && !isAmbiguous
}

func (l *layout) isApp(text string) bool {
	// Cisco's headers have a sequence number in the place of the tag.
	isAmbiguous := l.isTraditional && (strings.ContainsAny(text, "[]:") || strings.Trim(text, "0123456789") == "")
	return isWord(text, longestApp) && !isAmbiguous
}

func (l *layout) isProcID(text string) bool {
	isAmbiguous := l.isTraditional && strings.ContainsAny(text, "[]")
	return isWord(text, longestProcID) && !isAmbiguous
}

func isMsgID(text string) bool { return isWord(text, longestName) }

// appendHeader appends all that comes before the text, without a space after it.
func (c *composer) appendHeader(dst []byte, h *header) []byte {
	priority := h.facility*8 + h.severity
	dst = strconv.AppendInt(append(dst, '<'), int64(priority), 10)
	if c.isTraditional {
		return c.appendTraditional(append(dst, '>'), h)
	}
	dst = append(append(dst, ">1 "...), h.stamp...)
	for _, field := range [...]string{h.host, h.app, h.procID, h.msgID, h.data} {
		if field == "" {
			dst = append(dst, " -"...)
		} else {
			dst = append(append(dst, ' '), field...)
		}
	}
	return dst
}

// appendTraditional always writes a host and a tag, since a receiver would otherwise take them from the text.
// The fields that RFC 3164 has no place for start the text.
func (c *composer) appendTraditional(dst []byte, h *header) []byte {
	dst = append(dst, h.stamp...)
	dst = append(append(dst, ' '), cmp.Or(h.host, c.ownHost)...)
	if h.isTagInText && h.procID+h.msgID+h.data == "" {
		return dst
	}
	dst = append(append(dst, ' '), cmp.Or(h.app, "pipec")...)
	if h.procID != "" {
		dst = append(dst, '[')
		dst = append(dst, h.procID...)
		dst = append(dst, ']')
	}
	dst = append(dst, ':')
	for _, field := range [...]string{h.msgID, h.data} {
		if field != "" {
			dst = append(append(dst, ' '), field...)
		}
	}
	return dst
}
