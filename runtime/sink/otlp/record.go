package otlp

import (
	"encoding/hex"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/internal/refusal"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/sink/internal/post"
	"github.com/pipec-dev/pipec/runtime/value"
)

// encoder turns events into log records. A field that has the name and the shape of a part of a record becomes that
// part, and every other field becomes an attribute.
type encoder struct {
	out    *driver.Output
	config *Config
	// observed is the time for the next event without one, in nanoseconds since 1970.
	observed uint64

	// The remaining fields describe the event that is being encoded.
	found
	// header has the record's simple fields, already in protobuf.
	header []byte
	// others has the event's fields that become attributes. sortFields encodes the ordinary ones at once, into pairs.
	others []member
	pairs  []byte
}

// found has the JSON of a record's parts, or "". time is in nanoseconds since 1970, or 0.
type found struct {
	body, attributes, resource, scope string
	time                              uint64
}

// member is a field, with its key in quotes.
type member struct {
	key, json string
	// pairSize is the length of the field's protobuf in encoder.pairs. It is 0 if the field is not encoded there.
	pairSize int
}

// encode appends an event as three protobuf fields: its resource, its scope and its record. See parts.
func (c *encoder) encode(dst []byte, e *event.Event) ([]byte, post.Label) {
	ok := c.evaluateKeys(e)
	if !ok {
		return dst, post.Label{}
	}
	c.sortFields(e)
	item, ok := c.appendResource(dst, e)
	if !ok {
		return dst, post.Label{}
	}
	return c.appendLogRecord(c.appendScope(item)), post.Label{}
}

// evaluateKeys starts an event with the sink's body and time. It reports false for a dead letter.
func (c *encoder) evaluateKeys(e *event.Event) (ok bool) {
	c.found = found{}
	if c.config.Body != nil {
		body, ok := c.out.Body(c.config.Body, e)
		if !ok {
			return false
		}
		c.body = c.out.Encode(body)
	}
	v, ok := c.out.Evaluate(c.config.Time, e)
	if !ok || v.IsNull() {
		return ok
	}
	at, ok := refusal.OTLPTime(c.out, e, c.config.Time.At, v)
	c.time = uint64(at.UnixNano())
	return ok
}

// sortFields goes through the event's fields, and makes each a part of the record or an attribute. It encodes an
// ordinary field while it looks for the field's end, so that the text is read only once.
func (c *encoder) sortFields(e *event.Event) {
	c.header = c.header[:0]
	c.pairs = driver.Reuse(c.pairs)
	clear(c.others)
	c.others = c.others[:0]
	for i := 1; i < len(e.JSON)-1; {
		pairStart := len(c.pairs)
		pairs, contentStart := protofield.Begin(c.pairs, otlpwire.RecordAttributes)
		pairs, colon := appendStringAt(pairs, otlpwire.PairKey, e.JSON, i)
		key := e.JSON[i:colon]
		var end int
		if isSpecial(key) {
			end = lex.ValueEnd(e.JSON, colon+1)
			c.sortSpecial(key, e.JSON[colon+1:end], e)
			c.pairs = pairs[:pairStart]
		} else {
			pairs, end = appendValueAt(pairs, otlpwire.PairValue, e.JSON, colon+1)
			c.pairs = protofield.End(pairs, contentStart)
			c.others = append(c.others, member{key, e.JSON[colon+1 : end], len(c.pairs) - pairStart})
		}
		i = end + 1
	}
}

// isSpecial reports whether a field may become something else than an attribute. It must list every key of place.
func isSpecial(key string) bool {
	switch key {
	case `"body"`, `"attributes"`, `"resource"`, `"scope"`, `"time"`, `"severity_text"`, `"event_name"`,
		`"severity_number"`, `"trace_id"`, `"span_id"`, `"message"`, `"source_type"`:
		return true
	}
	return false
}

func (c *encoder) sortSpecial(key, json string, e *event.Event) {
	isPlaced := c.place(key, json, e)
	if !isPlaced {
		c.others = append(c.others, member{key: key, json: json})
	}
}

// place makes a field a part of the record, if it fits one that is free or has the same value.
func (c *encoder) place(key, json string, e *event.Event) (isPlaced bool) {
	switch key {
	case `"body"`:
		return fill(&c.body, json)
	case `"attributes"`:
		return json[0] == '{' && fill(&c.attributes, json)
	case `"resource"`:
		return json[0] == '{' && fill(&c.resource, json)
	case `"scope"`:
		return isScope(json) && fill(&c.scope, json)
	case `"time"`:
		return c.placeTime(json, e)
	case `"severity_text"`:
		return c.placeText(otlpwire.RecordSeverityText, json)
	case `"event_name"`:
		return c.placeText(otlpwire.RecordEventName, json)
	case `"severity_number"`:
		return c.placeSeverityNumber(json)
	case `"trace_id"`:
		return c.placeID(otlpwire.RecordTraceID, otlpwire.TraceIDSize, json)
	case `"span_id"`:
		return c.placeID(otlpwire.RecordSpanID, otlpwire.SpanIDSize, json)
	}
	return false
}

// fill sets a part that is not set yet, and reports whether the part then has this value.
func fill[T comparable](part *T, v T) bool {
	var unset T
	if *part == unset {
		*part = v
	}
	return *part == v
}

func isScope(json string) bool {
	if json[0] != '{' {
		return false
	}
	for key, inner := range lex.Members(json) {
		isText := (key == `"name"` || key == `"version"`) && inner[0] == '"'
		isAttributes := key == `"attributes"` && inner[0] == '{'
		if !isText && !isAttributes {
			return false
		}
	}
	return true
}

// placeTime takes only RFC 3339, since a number that is called time may as well be a duration.
func (c *encoder) placeTime(json string, e *event.Event) bool {
	if json[0] != '"' || !strings.Contains(json, ":") {
		return false
	}
	zoned := c.out.InZone(json, c.config.ZonedTime, e)
	at, isTime := instant.Of(&c.out.Context, value.JSON(zoned))
	return isTime && otlpwire.HasTime(at) && fill(&c.time, uint64(at.UnixNano()))
}

func (c *encoder) placeText(number protowire.Number, json string) bool {
	if json[0] != '"' || json == `""` {
		return false
	}
	c.header = appendString(c.header, number, json)
	return true
}

func (c *encoder) placeSeverityNumber(json string) bool {
	severity, err := strconv.ParseInt(json, 10, 32)
	if err != nil {
		return false
	}
	c.header = protofield.AppendUint(c.header, otlpwire.RecordSeverityNumber, uint64(severity))
	return true
}

func (c *encoder) placeID(number protowire.Number, size int, json string) bool {
	if json[0] != '"' || len(json) != len(`""`)+2*size {
		return false
	}
	header, err := hex.AppendDecode(protofield.AppendHead(c.header, number, size), lex.Bytes(json[1:len(json)-1]))
	if err != nil {
		return false
	}
	c.header = header
	return true
}

// appendResource appends the sink's resource attributes that are not null, and the event's other ones.
func (c *encoder) appendResource(dst []byte, e *event.Event) (_ []byte, ok bool) {
	dst, start := protofield.Begin(dst, otlpwire.ResourceLogsResource)
	stated := "{}"
	if len(c.config.Resource) > 0 {
		stated, ok = c.evaluateResource(e)
		if !ok {
			return dst, false
		}
		dst = appendPairs(dst, otlpwire.ResourceAttributes, stated)
	}
	if c.resource != "" {
		for key, json := range lex.Members(c.resource) {
			if stated == "{}" || lex.Member(stated, lex.KeyText(key)) == "" {
				dst = appendPair(dst, otlpwire.ResourceAttributes, key, json)
			}
		}
	}
	return protofield.End(dst, start), true
}

func (c *encoder) evaluateResource(e *event.Event) (record string, ok bool) {
	attributes := c.out.NewRecord()
	for _, entry := range c.config.Resource {
		v, ok := c.out.Evaluate(entry.Value, e)
		if !ok {
			return "", false
		}
		if !v.IsNull() {
			attributes = attributes.Put(entry.Name, v)
		}
	}
	return c.out.Encode(attributes.Done()), true
}

func (c *encoder) appendScope(dst []byte) []byte {
	dst, start := protofield.Begin(dst, otlpwire.ScopeLogsScope)
	if c.scope == "" {
		return dst
	}
	for key, json := range lex.Members(c.scope) {
		switch key {
		case `"name"`:
			dst = appendString(dst, otlpwire.ScopeName, json)
		case `"version"`:
			dst = appendString(dst, otlpwire.ScopeVersion, json)
		default:
			dst = appendPairs(dst, otlpwire.ScopeAttributes, json)
		}
	}
	return protofield.End(dst, start)
}

func (c *encoder) appendLogRecord(dst []byte) []byte {
	// Every event of the otlp source has these three fields. Such a record is passed on as it came, with no observed
	// time and no source_type "unknown" added.
	isRelayed := c.attributes != "" && c.resource != "" && c.scope != ""
	dst, start := protofield.Begin(dst, otlpwire.ScopeLogsRecords)
	dst = append(dst, c.header...)
	if c.time != 0 {
		dst = protofield.AppendFixed64(dst, otlpwire.RecordTime, c.time)
	} else if !isRelayed {
		dst = protofield.AppendFixed64(dst, otlpwire.RecordObservedTime, c.observed)
		// Each record gets its own nanosecond, since some stores merge records with the same time and text.
		c.observed++
	}
	dst = appendPairs(dst, otlpwire.RecordAttributes, c.attributes)
	if c.body == "" {
		c.body = c.other(`"message"`)
	}
	dst = c.appendOthers(dst, isRelayed)
	if c.body != "" {
		dst = appendValue(dst, otlpwire.RecordBody, c.body)
	}
	return protofield.End(dst, start)
}

// appendOthers appends the fields that become attributes, in their order.
func (c *encoder) appendOthers(dst []byte, isRelayed bool) []byte {
	var taken map[string]bool
	// c.pairs[start:end] is what is still to be copied of the fields so far.
	start, end := 0, 0
	for _, m := range c.others {
		if m.pairSize > 0 && c.attributes == "" {
			end += m.pairSize
			continue
		}
		dst = append(dst, c.pairs[start:end]...)
		start = end
		isBody := m.key == `"message"` && m.json == c.body
		isFromSource := isRelayed && m.key == `"source_type"` && m.json == `"unknown"`
		if isBody || isFromSource {
			continue
		}
		if taken == nil {
			taken = c.attributeKeys()
		}
		dst = appendPair(dst, otlpwire.RecordAttributes, freeKey(m.key, taken), m.json)
	}
	return append(dst, c.pairs[start:end]...)
}

// other gives the JSON of a field that has no place in the record, or "".
func (c *encoder) other(key string) string {
	for _, m := range c.others {
		if m.key == key {
			return m.json
		}
	}
	return ""
}

// attributeKeys gives the names in the event's attributes, or nil if it has no such field.
func (c *encoder) attributeKeys() map[string]bool {
	if c.attributes == "" {
		return nil
	}
	taken := map[string]bool{}
	for key := range lex.Members(c.attributes) {
		taken[lex.KeyText(key)] = true
	}
	return taken
}

// freeKey puts underscores before a quoted key while it is taken, since a receiver keeps only one attribute of a name.
func freeKey(key string, taken map[string]bool) string {
	if taken == nil {
		return key
	}
	for taken[lex.KeyText(key)] {
		key = `"_` + key[1:]
	}
	taken[lex.KeyText(key)] = true
	return key
}
