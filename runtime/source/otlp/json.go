package otlp

import (
	"encoding/hex"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// jsonDecoder reads protobuf's JSON, in which a field that is null or left out has its zero value. Such a field
// is "" here. Unknown fields are skipped.
type jsonDecoder struct{ *writer }

func (d jsonDecoder) mistyped() { d.fail("has a value that OTLP's JSON does not allow") }

// is reports whether a JSON value starts with a bracket or a quote. A value of another type is a fault, and one that is
// missing or null is not.
func (d jsonDecoder) is(start byte, json string) bool {
	if json == "" || json == "null" {
		return false
	}
	if json[0] != start {
		d.mistyped()
	}
	return json[0] == start
}

// members yields the fields of a message that are not null. Protobuf's JSON allows two spellings of a name, and
// it gives the one in camel case.
func (d jsonDecoder) members(message string) iter.Seq2[string, string] {
	return func(yield func(name, json string) bool) {
		if !d.is('{', message) {
			return
		}
		for key, json := range lex.Members(message) {
			if json != "null" && !yield(camelCase(lex.KeyText(key)), json) {
				return
			}
		}
	}
}

func camelCase(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	var camel strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if camel.Len() > 0 && word != "" {
			camel.WriteString(strings.ToUpper(word[:1]))
			word = word[1:]
		}
		camel.WriteString(word)
	}
	return camel.String()
}

// two gives two fields of a message.
func (d jsonDecoder) two(message, firstName, secondName string) (first, second string) {
	for name, json := range d.members(message) {
		switch name {
		case firstName:
			first = json
		case secondName:
			second = json
		}
	}
	return first, second
}

func (d jsonDecoder) one(message, name string) string {
	found, _ := d.two(message, name, name)
	return found
}

func (d jsonDecoder) elements(list string) iter.Seq[string] {
	if !d.is('[', list) {
		list = "[]"
	}
	return lex.Elements(list)
}

func (d jsonDecoder) text(json string) string {
	if !d.is('"', json) {
		return ""
	}
	return lex.KeyText(json)
}

func (d jsonDecoder) check(err error) {
	if err != nil {
		d.mistyped()
	}
}

func (d jsonDecoder) nanoseconds(json string) uint64 {
	n, err := strconv.ParseUint(integer(json), 10, 64)
	d.check(err)
	return n
}

// severities are in the order of their numbers. Each has four: INFO, INFO2, INFO3 and INFO4.
var severities = []string{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"}

// severity also takes the names of the enum, which senders with a general protobuf library write.
func (d jsonDecoder) severity(json string) int32 {
	name, isName := strings.CutPrefix(numeral(json), "SEVERITY_NUMBER_")
	if !isName {
		n, err := strconv.ParseInt(integer(name), 10, 32)
		d.check(err)
		return int32(n)
	}
	if name == "UNSPECIFIED" {
		return 0
	}
	level := strings.TrimRight(name, "234")
	index := slices.Index(severities, level)
	step := slices.Index([]string{"", "2", "3", "4"}, name[len(level):])
	if index < 0 || step < 0 {
		d.mistyped()
	}
	return int32(4*index + step + 1)
}

func (d jsonDecoder) hexID(json string) string {
	id, err := hex.DecodeString(d.text(json))
	if err != nil {
		d.fail("has an id that is not hexadecimal")
	}
	return lex.View(id)
}

func (jsonExport) resource(w *writer, part string) {
	d := jsonDecoder{w}
	d.pairs(d.one(part, "attributes"))
	w.locate("attributes")
}

func (jsonExport) scope(w *writer, part string) {
	d := jsonDecoder{w}
	name, version := d.two(part, "name", "version")
	w.open('{')
	w.optionalText(`"name"`, d.text(name))
	w.locate("name")
	w.optionalText(`"version"`, d.text(version))
	w.locate("version")
	attributes := d.one(part, "attributes")
	if attributes != "" && attributes != "[]" {
		w.key(`"attributes"`)
		d.pairs(attributes)
		w.locate("attributes")
	}
	w.close('}')
}

func (jsonExport) record(w *writer, part string) {
	d := jsonDecoder{w}
	var h header
	var body, attributes string
	for name, json := range d.members(part) {
		switch name {
		case "timeUnixNano":
			h.time = d.nanoseconds(json)
		case "observedTimeUnixNano":
			h.observedTime = d.nanoseconds(json)
		case "severityNumber":
			h.severityNumber = d.severity(json)
		case "severityText":
			h.severityText = d.text(json)
		case "eventName":
			h.eventName = d.text(json)
		case "traceId":
			h.traceID = d.hexID(json)
		case "spanId":
			h.spanID = d.hexID(json)
		case "body":
			body = json
		case "attributes":
			attributes = json
		}
		w.locate(name)
	}
	w.beginEvent(&h)
	if body != "" && body != "{}" {
		w.key(`"body"`)
		d.value(body)
		w.locate("body")
	}
	w.key(`"attributes"`)
	d.pairs(attributes)
	w.locate("attributes")
}

// pairs writes a list of KeyValues as a record.
func (d jsonDecoder) pairs(list string) {
	d.open('{')
	for pair := range d.elements(list) {
		if d.fault != "" {
			break
		}
		key, content := d.two(pair, "key", "value")
		name := d.text(key)
		d.name(name)
		d.value(content)
		d.noteKey(name)
	}
	d.close('}')
}

// value writes an AnyValue.
func (d jsonDecoder) value(message string) {
	start := len(d.json)
	hasFields := false
	for kind, json := range d.members(message) {
		hasFields = true
		d.variant(kind, json)
		if len(d.json) > start {
			return
		}
	}
	if hasFields {
		d.mistyped() // such as a plain object for a body, whose content would be lost
	}
	d.null()
}

// variant writes one field of an AnyValue, or nothing if it is unknown.
func (d jsonDecoder) variant(kind, json string) {
	switch kind {
	case "stringValue":
		d.stringValue(json)
	case "bytesValue":
		d.bytesValue(json)
	case "boolValue":
		truth, err := strconv.ParseBool(json)
		d.check(err)
		d.json = strconv.AppendBool(d.json, truth)
	case "intValue":
		n, err := strconv.ParseInt(integer(json), 10, 64)
		d.check(err)
		d.json = lex.AppendInt(d.json, n)
	case "doubleValue":
		number, err := strconv.ParseFloat(numeral(json), 64)
		d.check(err)
		d.double(number)
	case "arrayValue":
		d.list(d.one(json, "values"))
	case "kvlistValue":
		d.pairs(d.one(json, "values"))
	}
}

func (d jsonDecoder) list(values string) {
	d.open('[')
	for element := range d.elements(values) {
		if d.fault != "" {
			break
		}
		d.json = lex.Separate(d.json)
		d.value(element)
	}
	d.close(']')
}
