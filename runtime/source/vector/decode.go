package vector

import (
	"math"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The numbers of the fields in vector.proto, by message.
const (
	wrapperLog = 1

	// mapEntries is the number in a Log and in a ValueMap alike.
	mapEntries = 1
	logValue   = 2

	entryKey   = 1
	entryValue = 2

	valueText      = 1
	valueTimestamp = 2
	valueInteger   = 4
	valueFloat     = 5
	valueBoolean   = 6
	valueMap       = 7
	valueArray     = 8

	timestampSeconds = 1
	timestampNanos   = 2
)

// decoder writes the messages of vector.proto straight to JSON. Generated protobuf code would first build a tree.
type decoder struct {
	protofield.Reader
	// levelsLeft is how much deeper values may nest. isTooDeep is set when the current log goes past that.
	levelsLeft int
	isTooDeep  bool
	// label is the source_type of the current log. It points into the request's body.
	label string
}

// appendLog appends a Log as an object. A log that is a single value becomes {"message": value}.
func (d *decoder) appendLog(json []byte, log string) []byte {
	d.isTooDeep = false
	root := d.Last(log, logValue).Text
	if root == "" {
		return d.appendMap(json, log, true)
	}
	rootMap := d.Last(root, valueMap)
	if rootMap.Number != 0 {
		return d.appendMap(json, rootMap.Text, true)
	}
	json = append(json, `{"message":`...)
	json = d.appendValue(json, root)
	return append(json, '}')
}

// appendMap appends the entries of a Log or a ValueMap as an object.
func (d *decoder) appendMap(json []byte, message string, isRoot bool) []byte {
	json = append(json, '{')
	for message != "" {
		entry, rest, isEntry := protofield.CutShortText(message, mapEntries)
		if !isEntry {
			var f protofield.Field
			rest = d.Cut(message, &f)
			entry = f.Text
			isEntry = f.Number == mapEntries
		}
		message = rest
		if !isEntry {
			continue
		}
		key, member := d.splitEntry(entry)
		if isRoot && key == "source_type" {
			d.label = d.Last(member, valueText).Text
		}
		json = lex.Separate(json)
		json = lex.AppendQuoted(json, key)
		json = append(json, ':')
		json = d.appendValue(json, member)
	}
	return append(json, '}')
}

// splitEntry gives the key and the Value of a map's entry.
func (d *decoder) splitEntry(entry string) (key, member string) {
	key, rest, _ := protofield.CutShortText(entry, entryKey)
	member, rest, _ = protofield.CutShortText(rest, entryValue)
	// Something is left only if the two are long, out of order or repeated.
	for rest != "" {
		var f protofield.Field
		rest = d.Cut(rest, &f)
		switch f.Number {
		case entryKey:
			key = f.Text
		case entryValue:
			member = f.Text
		}
	}
	return key, member
}

// appendValue appends a Value. What JSON cannot hold, such as NaN, becomes null.
func (d *decoder) appendValue(json []byte, message string) []byte {
	if d.levelsLeft == 0 {
		d.isTooDeep = true
		return append(json, "null"...)
	}
	text, rest, isText := protofield.CutShortText(message, valueText)
	if isText && rest == "" {
		return lex.AppendQuoted(json, text)
	}
	// Of the fields of a oneof, the last one counts.
	var f protofield.Field
	for message != "" {
		message = d.Cut(message, &f)
	}
	if f.Number != valueMap && f.Number != valueArray {
		return d.appendScalar(json, &f)
	}
	d.levelsLeft--
	json = d.appendContainer(json, f.Number, f.Text)
	d.levelsLeft++
	return json
}

func (d *decoder) appendContainer(json []byte, kind protowire.Number, message string) []byte {
	if kind == valueMap {
		return d.appendMap(json, message, false)
	}
	json = append(json, '[')
	for message != "" {
		var item protofield.Field
		message = d.Cut(message, &item)
		json = lex.Separate(json)
		json = d.appendValue(json, item.Text)
	}
	return append(json, ']')
}

func (d *decoder) appendScalar(json []byte, f *protofield.Field) []byte {
	switch f.Number {
	case valueText:
		return lex.AppendQuoted(json, f.Text)
	case valueTimestamp:
		seconds := int64(d.Last(f.Text, timestampSeconds).Uint)
		nanos := int32(d.Last(f.Text, timestampNanos).Uint)
		json = append(json, '"')
		json = time.Unix(seconds, int64(nanos)).UTC().AppendFormat(json, time.RFC3339Nano)
		return append(json, '"')
	case valueInteger:
		return value.Int(int64(f.Uint)).AppendJSON(json)
	case valueBoolean:
		return strconv.AppendBool(json, f.Uint != 0)
	case valueFloat:
		float := math.Float64frombits(f.Uint)
		if !math.IsInf(float, 0) && !math.IsNaN(float) {
			return value.Float(float).AppendJSON(json)
		}
	}
	return append(json, "null"...)
}
