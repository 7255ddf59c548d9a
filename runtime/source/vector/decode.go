package vector

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoder writes the messages of vector.proto straight to JSON, which generated code would first
// build a tree for.
type decoder struct {
	protofield.Reader
	json []byte
	// room is how many more levels may open. tooDeep is set when one could not.
	room    int
	tooDeep bool
	// label is the source_type of the log in hand.
	label string
}

// log appends a Log as an object. A root that is none becomes its message.
func (d *decoder) log(message string) {
	d.label, d.tooDeep = "", false
	root := d.Last(message, 2).Text
	switch {
	case len(root) == 0:
		d.record(message, true)
	case d.Last(root, 7).Number != 0:
		d.record(d.Last(root, 7).Text, true)
	default:
		d.json = append(d.json, `{"message":`...)
		d.value(root)
		d.json = append(d.json, '}')
	}
}

func (d *decoder) record(message string, isRoot bool) {
	d.json = append(d.json, '{')
	for f := (protofield.Field{}); len(message) > 0; {
		message = d.Cut(message, &f)
		if f.Number != 1 {
			continue
		}
		var key, member string
		for entry := f.Text; len(entry) > 0; {
			entry = d.Cut(entry, &f)
			switch f.Number {
			case 1:
				key = f.Text
			case 2:
				member = f.Text
			}
		}
		if isRoot && key == "source_type" {
			d.label = strings.Clone(d.Last(member, 1).Text)
		}
		d.json = append(lex.AppendQuoted(lex.Separate(d.json), key), ':')
		d.value(member)
	}
	d.json = append(d.json, '}')
}

func (d *decoder) value(message string) {
	var f protofield.Field
	for len(message) > 0 {
		message = d.Cut(message, &f)
	}
	d.room--
	switch kind, float := f.Number, math.Float64frombits(f.Uint); {
	case d.room < 0:
		d.json = append(d.json, "null"...)
		d.tooDeep = true
	case kind == 1:
		d.json = lex.AppendQuoted(d.json, f.Text)
	case kind == 2:
		instant := time.Unix(int64(d.Last(f.Text, 1).Uint), int64(int32(d.Last(f.Text, 2).Uint)))
		d.json = append(instant.UTC().AppendFormat(append(d.json, '"'), time.RFC3339Nano), '"')
	case kind == 4:
		d.json = strconv.AppendInt(d.json, int64(f.Uint), 10)
	case kind == 5 && !math.IsInf(float, 0) && !math.IsNaN(float):
		d.json = value.Float(float).AppendJSON(d.json)
	case kind == 6:
		d.json = strconv.AppendBool(d.json, f.Uint != 0)
	case kind == 7:
		d.record(f.Text, false)
	case kind == 8:
		d.json = append(d.json, '[')
		for items := f.Text; len(items) > 0; {
			items = d.Cut(items, &f)
			d.json = lex.Separate(d.json)
			d.value(f.Text)
		}
		d.json = append(d.json, ']')
	default:
		d.json = append(d.json, "null"...)
	}
	d.room++
}
