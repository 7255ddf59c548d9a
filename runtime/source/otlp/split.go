package otlp

import (
	"net/http"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/source/internal/meta"
	"github.com/pipec-dev/pipec/runtime/source/internal/push"
	"github.com/pipec-dev/pipec/runtime/value"
)

// export is an ExportLogsServiceRequest in one of its two encodings.
type export interface {
	// walk visits each resource, followed by each of its scopes, followed by each of that scope's records. It
	// gives what is wrong with the request around them, or "".
	walk(v visitor) (fault string)
	// appendAlone appends a request that has only one record.
	appendAlone(request []byte, resource, scope, record string) []byte
	// These write a part that walk has given. resource writes its attributes, and record leaves the event open.
	resource(w *writer, part string)
	scope(w *writer, part string)
	record(w *writer, part string)
}

// visitor is given the parts of an export, still encoded. A resource or a scope that is left out is empty.
type visitor interface {
	visitResource(part string)
	visitScope(part string)
	visitRecord(part string)
}

func newExport(body string, isJSON bool) export {
	if isJSON {
		return newJSONExport(body)
	}
	return protoExport(body)
}

const notARequest = "the body is not an ExportLogsServiceRequest"

// maxGrowth bounds, in multiples of limits.request_size, the copies of resources and scopes in a request's events.
const maxGrowth = 64

// inspect finds what is wrong with a request as a whole, before any of its records is taken.
func inspect(logs export, requestSize int) *push.Denial {
	var sizes growth
	fault := logs.walk(&sizes)
	switch {
	case fault != "":
		return &push.Denial{Status: http.StatusBadRequest, Reason: fault}
	case sizes.total > maxGrowth*int64(requestSize):
		return &push.Denial{Status: http.StatusRequestEntityTooLarge, Reason: "with its resource and scope in each record, the body is far larger than limits.request_size"}
	}
	return nil
}

// growth is a visitor that adds up the bytes which the events would copy from their resources and scopes.
type growth struct {
	resource, scope int
	total           int64
}

func (g *growth) visitResource(part string) { g.resource = len(part) }
func (g *growth) visitScope(part string)    { g.scope = len(part) }
func (g *growth) visitRecord(string)        { g.total += int64(g.resource + g.scope) }

// splitter turns each record of an export into a message, and submits those in parcels.
type splitter struct {
	intake      driver.Intake
	depth       int
	submit      func([]driver.Message)
	origin      event.Origin
	peer, label string
	isBound     bool

	logs export
	// resource and scope have the JSON of the current resource and scope.
	resource, scope writer
	// sentResource and sentScope are the same, as they were sent.
	sentResource, sentScope string
	// scopeOrigin is nil before the scope's first record.
	scopeOrigin *event.Origin
	fields      *meta.Writer

	// events has the payloads of the messages that are not submitted yet.
	events   writer
	messages []driver.Message
	// unread is about how many bytes of the request are left.
	unread int
}

func (s *splitter) split(logs export, size int) {
	s.logs = logs
	s.unread = size
	s.fields = meta.NewWriter(s.intake)
	logs.walk(s)
	s.flush()
}

func (s *splitter) flush() {
	if len(s.messages) > 0 {
		s.submit(s.messages)
	}
	s.messages = nil
	s.events.json = nil
}

func (s *splitter) visitResource(part string) {
	s.resource = writer{json: s.resource.json[:0], room: s.depth}
	s.sentResource = part
	s.logs.resource(&s.resource, part)
}

func (s *splitter) visitScope(part string) {
	s.scope = writer{json: s.scope.json[:0], room: s.depth}
	s.sentScope = part
	s.logs.scope(&s.scope, part)
	s.scopeOrigin = nil
}

func (s *splitter) visitRecord(part string) {
	shared := len(s.resource.json) + len(s.scope.json)
	const keysSize = 256 // about what an event's own keys take
	s.makeRoom(len(part) + len(part)/4 + shared + keysSize)
	s.unread -= len(part)
	w := &s.events
	*w = writer{json: w.json, room: s.depth}
	start := len(w.json)
	s.logs.record(w, part)
	w.key(`"resource"`)
	w.json = append(w.json, s.resource.json...)
	w.key(`"scope"`)
	w.json = append(w.json, s.scope.json...)
	w.close('}')

	message := driver.Message{Origin: s.originOfScope(), Label: s.label, Bound: s.isBound, Fault: s.fault()}
	if message.Fault != "" {
		w.json = s.logs.appendAlone(w.json[:start], s.sentResource, s.sentScope, part)
	}
	message.Payload = lex.View(w.json[start:])
	s.messages = append(s.messages, message)
}

// makeRoom starts a new parcel unless an event of about this size fits into the present one.
func (s *splitter) makeRoom(size int) {
	free := cap(s.events.json) - len(s.events.json)
	if size <= free && len(s.messages) < driver.ParcelMessages {
		return
	}
	s.flush()
	expected := min(s.unread+s.unread/4, driver.ParcelSize)
	s.events.json = make([]byte, 0, expected+size)
	s.messages = make([]driver.Message, 0, min(expected/size*3/2+1, driver.ParcelMessages))
}

// fault gives why the current record is a dead letter, or "".
func (s *splitter) fault() string {
	switch {
	case s.resource.fault != "":
		return "the record's resource " + s.resource.complaint()
	case s.scope.fault != "":
		return "the record's scope " + s.scope.complaint()
	case s.events.fault != "":
		return "the record " + s.events.complaint()
	}
	return ""
}

func (s *splitter) originOfScope() *event.Origin {
	if s.scopeOrigin != nil {
		return s.scopeOrigin
	}
	if s.resource.fault == "" && s.scope.fault == "" {
		s.fields.Put("resource", value.JSON(lex.View(s.resource.json)))
		name := lex.Member(lex.View(s.scope.json), "name")
		if name != "" {
			s.fields.Put("scope", value.JSON(name))
		}
	}
	s.fields.Text("peer", s.peer)
	s.scopeOrigin = new(s.origin)
	s.scopeOrigin.Meta = s.fields.Done()
	return s.scopeOrigin
}
