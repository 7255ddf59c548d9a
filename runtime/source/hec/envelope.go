package hec

import (
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/telemetry"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The keys of an envelope.
const (
	fieldEvent scan.Field = iota
	fieldSourcetype
	fieldSource
	fieldHost
	fieldIndex
	fieldTime
	fieldFields
)

var envelopePaths = []scan.Path{{"event"}, {"sourcetype"}, {"source"}, {"host"}, {"index"}, {"time"}, {"fields"}}

// envelopeFields gives the table for scanning an envelope: its own keys, and then the program's fields under "event".
// One scan then serves both the source and the program.
func envelopeFields(program *scan.Table) *scan.Table {
	return scan.NewTable(slices.Concat(envelopePaths, program.PathsUnder("event")))
}

// request turns one request's body into messages.
type request struct {
	*Source
	*scratch
	query url.Values
	peer  string
	// bound is the source type of the sender's token, if it has one.
	bound string
	// defaultLabel is the sourcetype of the query string, for envelopes that have none.
	defaultLabel string
	origin       *event.Origin
	// submit passes on a part of a large request, and submitted counts the messages of those parts.
	submit    func([]driver.Message)
	submitted int
	// workspace is whichever of the scratch's two has scanned the current envelope.
	workspace *event.Workspace
	// readsMeta says that the spec reads some of $meta, which fields then writes.
	readsMeta bool
	fields    *meta.Writer
}

// addEnvelopes adds the event of each envelope. As in Splunk, a bad one ends the request, and those before it
// count. The rest becomes a dead letter, since most senders never repeat a request that got a 400.
func (q *request) addEnvelopes(body string) reply {
	var envelope event.Event
	body = skipFiller(strings.TrimPrefix(body, format.ByteOrderMark))
	if body == "" {
		return noData
	}
	for body != "" {
		if len(q.messages) == driver.ParcelMessages {
			q.submitted += len(q.messages)
			q.submit(q.handOver())
		}
		refusal := &badFormat
		end, err := q.scan(&envelope, body)
		if err == nil && body[0] == '{' {
			q.countReplaced(&envelope, body[:end])
			refusal = q.addEnvelope(&envelope)
		}
		q.workspace.Release(event.Mark{})
		if refusal != nil {
			return q.refuseRest(body, *refusal)
		}
		body = skipFiller(body[end:])
	}
	return success
}

// refuseRest makes a dead letter of a body from its first bad envelope on, and gives the reply.
func (q *request) refuseRest(rest string, refusal reply) reply {
	refusal.InvalidEvent = new(q.submitted + len(q.messages))
	fault := "the request was refused from here on: " + refusal.Text
	q.messages = append(q.messages, driver.Message{Payload: rest, Origin: q.origin, Fault: fault})
	return refusal
}

// countReplaced counts and logs the invalid bytes in an envelope's text, which the scan has replaced.
func (q *request) countReplaced(envelope *event.Event, text string) {
	if !envelope.IsVerbatim() && !lex.IsUTF8(text) {
		q.host.Warn(telemetry.ReplacedBytes, charset.CountInvalid(text),
			"bytes that are not UTF-8 became U+FFFD: set the encoding in the sender, or use the raw endpoint and set encoding here",
			slog.String("peer", q.peer))
	}
}

// skipFiller skips what may stand between envelopes. Some senders put them in a JSON array.
func skipFiller(body string) string {
	for body != "" && (lex.IsSpace(body[0]) || body[0] == '[' || body[0] == ',' || body[0] == ']') {
		body = body[1:]
	}
	return body
}

// scan reads the envelope at the start of a body, and gives its length.
func (q *request) scan(envelope *event.Event, body string) (int, error) {
	q.workspace = &q.exact
	end, err := q.workspace.Scan(envelope, body)
	if err == nil {
		return end, nil
	}
	_, isTooDeep := errors.AsType[scan.DepthError](err)
	if !isTooDeep {
		return end, err
	}
	q.workspace.Release(event.Mark{})
	q.workspace = &q.lenient
	return q.workspace.Scan(envelope, body)
}

// addEnvelope adds an envelope's event, or gives the reply that refuses it.
func (q *request) addEnvelope(envelope *event.Event) (refusal *reply) {
	payload, fields := envelope.Get(fieldEvent), envelope.Get(fieldFields)
	text := q.workspace.Format(payload)
	switch {
	case !payload.Exists():
		return &noEvent
	case payload.IsNull() || text == "":
		return &blankEvent
	case !fields.IsNull() && fields.Kind() != value.KindRecord:
		return &badFields
	}
	isRecord := payload.Kind() == value.KindRecord
	if !isRecord || !envelope.IsVerbatim() {
		text = strings.Clone(text) // it may lie in the workspace, which the next envelope reuses
	}
	message := q.add(text, envelope)
	if !isRecord {
		message.Format = lines.Format{Whole: true}
	} else if q.workspace == &q.exact && len(text) <= q.eventSize {
		message.Spans = q.locate(envelope)
	}
	return nil
}

// add adds a message for a payload, and gives it. The envelope is nil for the raw endpoint.
func (q *request) add(payload string, envelope *event.Event) *driver.Message {
	label := q.labelOf(envelope)
	if label != q.lastLabel {
		q.lastLabel = strings.Clone(label)
	}
	origin := q.origin
	if q.readsMeta {
		origin = q.originWith(q.describe(envelope, q.lastLabel))
	}
	// The fields are set in place, since a Message is large enough for a copy to show in profiles.
	q.messages = append(q.messages, driver.Message{})
	message := &q.messages[len(q.messages)-1]
	message.Payload = payload
	message.Origin = origin
	message.Label = q.lastLabel
	message.Bound = q.bound != ""
	return message
}

// labelOf gives the source type that an event claims: by its token, its envelope or the query string, in that order.
func (q *request) labelOf(envelope *event.Event) string {
	switch {
	case q.bound != "":
		return q.bound
	case envelope == nil || envelope.Get(fieldSourcetype).IsNull():
		return q.defaultLabel
	}
	return q.workspace.Format(envelope.Get(fieldSourcetype))
}

// originWith gives the request's Origin with a $meta. Neighbouring events share it if their $meta is equal.
func (q *request) originWith(fields value.Value) *event.Origin {
	if len(q.messages) > 0 {
		previous := q.messages[len(q.messages)-1].Origin
		if previous.Meta == fields {
			return previous
		}
	}
	origin := *q.origin
	origin.Meta = fields
	return &origin
}

// text gives a key of the envelope, or else of the query string.
func (q *request) text(envelope *event.Event, field scan.Field) string {
	if envelope != nil && !envelope.Get(field).IsNull() {
		return q.workspace.Format(envelope.Get(field))
	}
	return q.query.Get(envelopePaths[field][0])
}

// describe gives an event's $meta.
func (q *request) describe(envelope *event.Event, label string) value.Value {
	if q.fields == nil {
		q.fields = meta.NewWriter(q.server.Intake)
	}
	q.fields.Text("sourcetype", label)
	q.fields.Text("source_type", label)
	for _, field := range []scan.Field{fieldSource, fieldHost, fieldIndex} {
		q.fields.Text(envelopePaths[field][0], q.text(envelope, field))
	}
	// Docker, for one, sends the time as a string.
	number := q.text(envelope, fieldTime)
	end, status := lex.Number(number, 0)
	if status == lex.Clean && end == len(number) {
		q.seconds = instant.AppendSeconds(q.seconds[:0], number)
		q.fields.Put("time", value.JSON(lex.View(q.seconds)))
	}
	if envelope != nil {
		q.fields.Put("fields", envelope.Get(fieldFields))
	}
	q.fields.Text("peer", q.peer)
	return q.fields.Done()
}
