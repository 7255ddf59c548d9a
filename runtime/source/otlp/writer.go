package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// writer writes the JSON of events, the same for both encodings.
type writer struct {
	json []byte
	// room is how many more levels may open.
	room int
	// fault is the first thing that was wrong with the current resource, scope or record. It completes the sentence
	// "the record …".
	fault string
	// field is the part's field that has the fault, and faultyKey the outermost key within it. Either may be "".
	field, faultyKey string
	isLocated        bool
}

// header is a record's fields other than its body and attributes. The ids are bytes.
type header struct {
	time, observedTime      uint64
	severityNumber          int32
	severityText, eventName string
	traceID, spanID         string
}

func (w *writer) fail(fault string) { w.fault = cmp.Or(w.fault, fault) }

// locate must be called after each field is read. If a fault has come up since the last call, it notes this field as
// its place.
func (w *writer) locate(field string) {
	if w.fault != "" && !w.isLocated {
		w.field = field
		w.isLocated = true
	}
}

// noteKey must be called after each KeyValue is read. It notes the key if the fault is inside it.
func (w *writer) noteKey(key string) {
	if w.fault != "" && !w.isLocated {
		w.faultyKey = key
	}
}

// complaint gives the fault with its place.
func (w *writer) complaint() string {
	switch {
	case w.field == "":
		return w.fault
	case w.faultyKey == "":
		return fmt.Sprintf("%s, in %s", w.fault, w.field)
	}
	return fmt.Sprintf("%s, in %s[%.100q]", w.fault, w.field, w.faultyKey)
}

func (w *writer) bytes(content []byte) {
	w.json = append(w.json, '"')
	w.json = append(base64.StdEncoding.AppendEncode(w.json, content), '"')
}

// open starts a record or a list, which close must end.
func (w *writer) open(bracket byte) {
	w.json = append(w.json, bracket)
	w.room--
	if w.room < 0 {
		w.fail("is nested deeper than limits.depth")
	}
}

func (w *writer) close(bracket byte) {
	w.json = append(w.json, bracket)
	w.room++
}

// key starts a member whose name is already quoted.
func (w *writer) key(quoted string) { w.json = lex.AppendKey(w.json, quoted) }

// name starts a member of any name.
func (w *writer) name(name string) {
	w.json = append(lex.AppendQuoted(lex.Separate(w.json), name), ':')
}

func (w *writer) null() { w.json = append(w.json, "null"...) }

// optionalText adds a member unless its text is empty.
func (w *writer) optionalText(quotedKey, text string) {
	if text != "" {
		w.key(quotedKey)
		w.json = lex.AppendQuoted(w.json, text)
	}
}

// double writes a number. NaN and the infinities become strings, as in OTLP's own JSON.
func (w *writer) double(number float64) {
	switch {
	case math.IsNaN(number):
		w.json = append(w.json, `"NaN"`...)
	case math.IsInf(number, 1):
		w.json = append(w.json, `"Infinity"`...)
	case math.IsInf(number, -1):
		w.json = append(w.json, `"-Infinity"`...)
	default:
		w.json = value.Float(number).AppendJSON(w.json)
	}
}

// beginEvent opens an event, and writes the fields that come before its body.
func (w *writer) beginEvent(h *header) {
	w.open('{')
	nanoseconds := cmp.Or(h.time, h.observedTime)
	if nanoseconds != 0 {
		instant := time.Unix(int64(nanoseconds/1e9), int64(nanoseconds%1e9)).UTC()
		w.json = append(w.json, `"time":"`...)
		w.json = append(instant.AppendFormat(w.json, time.RFC3339Nano), '"')
	}
	w.optionalText(`"severity_text"`, h.severityText)
	if h.severityNumber != 0 {
		w.key(`"severity_number"`)
		w.json = lex.AppendInt(w.json, int64(h.severityNumber))
	}
	w.optionalText(`"event_name"`, h.eventName)
	w.id(`"trace_id"`, h.traceID, otlpwire.TraceIDSize)
	w.id(`"span_id"`, h.spanID, otlpwire.SpanIDSize)
}

// id writes a trace or span id in hexadecimal. It leaves out an id that is empty or all zeros, which both mean that
// there is none.
func (w *writer) id(quotedKey, id string, size int) {
	if strings.TrimLeft(id, "\x00") == "" {
		return
	}
	if len(id) != size {
		w.fail("has a " + quotedKey + " of the wrong length")
		w.locate("") // the fault names it
	}
	w.key(quotedKey)
	w.json = append(w.json, '"')
	w.json = append(hex.AppendEncode(w.json, lex.Bytes(id)), '"')
}
