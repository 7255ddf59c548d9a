package otlp

import (
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// protoExport is an export in protobuf.
type protoExport string

// protoReader takes a known field of the wrong wire type for malformed. Unknown fields are skipped.
type protoReader struct{ protofield.Reader }

func (r *protoReader) text(f *protofield.Field) string {
	if f.Type != protowire.BytesType {
		r.IsMalformed = true
	}
	return f.Text
}

func (r *protoReader) uint(f *protofield.Field, wanted protowire.Type) uint64 {
	if f.Type != wanted {
		r.IsMalformed = true
	}
	return f.Uint
}

// each visits the values of a repeated field.
func (r *protoReader) each(message string, number protowire.Number, visit func(inner string)) {
	var f protofield.Field
	for message != "" {
		message = r.Cut(message, &f)
		if f.Number == number {
			visit(r.text(&f))
		}
	}
}

// single gives the text or the message in a field that is not repeated, or "".
func (r *protoReader) single(message string, number protowire.Number) (found string) {
	r.each(message, number, func(inner string) { found = inner })
	return found
}

// scopeLogsField gives the field that has the records of a ResourceLogs. Senders from before OTLP 0.15 use the obsolete
// instrumentation_library_logs. Some later ones put the same records into both fields, so the obsolete one is read only
// if the other is missing.
func (r *protoReader) scopeLogsField(resourceLogs string) protowire.Number {
	if r.Last(resourceLogs, otlpwire.ResourceLogsScopeLogs).Number == 0 {
		return otlpwire.ResourceLogsLibraryLogs
	}
	return otlpwire.ResourceLogsScopeLogs
}

func (e protoExport) walk(v visitor) string {
	var r protoReader
	r.each(string(e), otlpwire.RequestResourceLogs, func(resourceLogs string) {
		v.visitResource(r.single(resourceLogs, otlpwire.ResourceLogsResource))
		r.each(resourceLogs, r.scopeLogsField(resourceLogs), func(scopeLogs string) {
			v.visitScope(r.single(scopeLogs, otlpwire.ScopeLogsScope))
			r.each(scopeLogs, otlpwire.ScopeLogsRecords, v.visitRecord)
		})
	})
	if r.IsMalformed {
		return notARequest
	}
	return ""
}

func (protoExport) appendAlone(request []byte, resource, scope, record string) []byte {
	scopeLogs := protofield.AppendText(nil, otlpwire.ScopeLogsScope, scope)
	scopeLogs = protofield.AppendText(scopeLogs, otlpwire.ScopeLogsRecords, record)
	resourceLogs := protofield.AppendText(nil, otlpwire.ResourceLogsResource, resource)
	resourceLogs = protofield.AppendText(resourceLogs, otlpwire.ResourceLogsScopeLogs, scopeLogs)
	return protofield.AppendText(request, otlpwire.RequestResourceLogs, resourceLogs)
}

// protoDecoder writes one part of an export.
type protoDecoder struct {
	protoReader
	*writer
}

// finish must be called after a field is read. It turns malformed protobuf into a fault at that field, which is "" if
// several were read.
func (d *protoDecoder) finish(field string) {
	if d.IsMalformed {
		d.fail("is not valid protobuf")
	}
	d.locate(field)
}

func (protoExport) resource(w *writer, part string) {
	d := protoDecoder{writer: w}
	d.pairs(part, otlpwire.ResourceAttributes)
	d.finish("attributes")
}

func (protoExport) scope(w *writer, part string) {
	d := protoDecoder{writer: w}
	w.open('{')
	w.optionalText(`"name"`, d.single(part, otlpwire.ScopeName))
	w.optionalText(`"version"`, d.single(part, otlpwire.ScopeVersion))
	if d.Last(part, otlpwire.ScopeAttributes).Number != 0 {
		w.key(`"attributes"`)
		d.finish("")
		d.pairs(part, otlpwire.ScopeAttributes)
		d.finish("attributes")
	}
	w.close('}')
	d.finish("")
}

func (protoExport) record(w *writer, part string) {
	d := protoDecoder{writer: w}
	var h header
	var body string
	var f protofield.Field
	for rest := part; rest != ""; {
		rest = d.Cut(rest, &f)
		switch f.Number {
		case otlpwire.RecordTime:
			h.time = d.uint(&f, protowire.Fixed64Type)
		case otlpwire.RecordObservedTime:
			h.observedTime = d.uint(&f, protowire.Fixed64Type)
		case otlpwire.RecordSeverityNumber:
			h.severityNumber = int32(d.uint(&f, protowire.VarintType))
		case otlpwire.RecordSeverityText:
			h.severityText = d.text(&f)
		case otlpwire.RecordEventName:
			h.eventName = d.text(&f)
		case otlpwire.RecordTraceID:
			h.traceID = d.text(&f)
		case otlpwire.RecordSpanID:
			h.spanID = d.text(&f)
		case otlpwire.RecordBody:
			body = d.text(&f)
		}
		if d.IsMalformed && !d.isLocated {
			d.finish(fmt.Sprintf("field %d", f.Number))
		}
	}
	w.beginEvent(&h)
	if body != "" {
		w.key(`"body"`)
		d.value(body)
		d.finish("body")
	}
	w.key(`"attributes"`)
	d.pairs(part, otlpwire.RecordAttributes)
	d.finish("attributes")
}

// pairs writes the KeyValues in a repeated field as a record.
func (d *protoDecoder) pairs(message string, number protowire.Number) {
	d.open('{')
	var f protofield.Field
	for message != "" && d.fault == "" {
		message = d.Cut(message, &f)
		if f.Number == number {
			d.pair(d.text(&f))
		}
	}
	d.close('}')
}

func (d *protoDecoder) pair(message string) {
	var key, content string
	var f protofield.Field
	for message != "" {
		message = d.Cut(message, &f)
		switch f.Number {
		case otlpwire.PairKey:
			key = d.text(&f)
		case otlpwire.PairValue:
			content = d.text(&f)
		}
	}
	d.name(key)
	d.value(content)
	d.noteKey(key)
}

// value writes an AnyValue.
func (d *protoDecoder) value(message string) {
	var f protofield.Field
	for message != "" {
		var next protofield.Field
		message = d.Cut(message, &next)
		if next.Number <= otlpwire.ValueBytes {
			f = next
		}
	}
	switch f.Number {
	case otlpwire.ValueString:
		d.json = lex.AppendQuoted(d.json, d.text(&f))
	case otlpwire.ValueBool:
		d.json = strconv.AppendBool(d.json, d.uint(&f, protowire.VarintType) != 0)
	case otlpwire.ValueInt:
		d.json = lex.AppendInt(d.json, int64(d.uint(&f, protowire.VarintType)))
	case otlpwire.ValueDouble:
		d.double(math.Float64frombits(d.uint(&f, protowire.Fixed64Type)))
	case otlpwire.ValueArray:
		d.list(d.text(&f))
	case otlpwire.ValuePairs:
		d.pairs(d.text(&f), otlpwire.ListValues)
	case otlpwire.ValueBytes:
		d.bytes(lex.Bytes(d.text(&f)))
	default:
		d.null()
	}
}

func (d *protoDecoder) list(message string) {
	d.open('[')
	d.each(message, otlpwire.ListValues, func(element string) {
		if d.fault == "" {
			d.json = lex.Separate(d.json)
			d.value(element)
		}
	})
	d.close(']')
}
