package cloudwatch

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/json"
	"github.com/pipec-dev/pipec/runtime/lex"
)

const (
	notARecord   = "not a CloudWatch Logs subscription record: it has no list logEvents"
	notALogEvent = "an element of logEvents is not an object with a string message"
	longNames    = "logGroup, logStream and owner are far longer than CloudWatch Logs allows"
	// longestHeader bounds what each event repeats of its record. A group's or a stream's name has up to 512 characters.
	longestHeader = 16 << 10
)

// unwrapper takes each object that the json format finds, and gives its log events to the real Output.
type unwrapper struct {
	format.Output
	// mark is where the Workspace goes back to after an object that gives no event.
	mark event.Mark
	// header is the header of the piece being decoded.
	header string
}

// record is what matters of a subscription record.
type record struct {
	isControl bool
	// header is headerMark, and the members that each event gets, each after a comma.
	header string
	// list is where the array logEvents starts in the record's text, or 0.
	list int
}

// readRecord takes a valid object, with any spacing.
func readRecord(raw string) record {
	var r record
	header := []byte(headerMark)
	for member := range json.Members(raw) {
		switch member.Key {
		case "messageType":
			r.isControl = raw[member.Start:member.End] == `"CONTROL_MESSAGE"`
		case "logEvents":
			r.list = member.Start
		case "owner", "logGroup", "logStream":
			header = append(header, ',')
			header = append(header, raw[member.KeyStart:member.End]...)
		}
	}
	// In valid JSON, a line feed is only spacing.
	r.header = strings.ReplaceAll(lex.View(header), "\n", " ")
	return r
}

func (u *unwrapper) Accept(raw string, line int64) {
	u.Workspace().Release(u.mark)
	if u.header != "" {
		u.acceptLogEvent(raw, line, u.header)
		return
	}
	r := readRecord(raw)
	switch {
	case r.isControl:
		u.filter()
	case raw[r.list] != '[':
		u.Reject(raw, line, notARecord)
	case len(r.header) > longestHeader:
		u.Reject(raw, line, longNames)
	default:
		u.acceptLogEvents(raw, line, r)
	}
}

func (u *unwrapper) acceptLogEvents(raw string, line int64, r record) {
	u.noteHeader(r.header)
	defer u.noteHeader("")
	counted := 0
	for i := lex.SkipSpace(raw, r.list+1); raw[i] != ']'; {
		end := lex.ValueEnd(raw, i)
		line += int64(strings.Count(raw[counted:i], "\n"))
		counted = i
		u.acceptLogEvent(raw[i:end], line, r.header)
		i = json.NextItem(raw, end)
	}
}

// acceptLogEvent passes on an element of logEvents, which is valid JSON, with the header's members added.
func (u *unwrapper) acceptLogEvent(raw string, line int64, header string) {
	w, e := u.Workspace(), u.Event()
	object := w.Buffer()
	*object = append(*object, raw[:len(raw)-1]...)
	*object = append(*object, header[len(headerMark):]...)
	*object = append(*object, '}')
	isValid := false
	if raw[0] == '{' {
		_, err := w.Scan(e, lex.View(*object))
		isValid = err == nil && strings.HasPrefix(lex.Member(e.JSON, "message"), `"`)
	}
	if !isValid {
		u.Reject(raw, line, notALogEvent)
		return
	}
	// Scan marks the JSON as the input's own memory, which a batch would not copy. But it is in the Workspace.
	spans := e.Spans
	w.AdoptUnlocated(e, e.JSON)
	copy(e.Spans, spans)
	u.Output.Accept(raw, line)
}

// noteHeader lets the dead letters that follow keep what a replay needs of their record.
func (u *unwrapper) noteHeader(header string) {
	keeper, keepsHeaders := u.Output.(format.HeaderKeeper)
	if keepsHeaders {
		keeper.NoteHeader(header)
	}
}

func (u *unwrapper) filter() {
	filterer, counts := u.Output.(format.Filterer)
	if counts {
		filterer.Filter()
	}
}
