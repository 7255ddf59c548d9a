package vector

import (
	"math"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// decoder writes the messages of vector.proto straight to JSON, which generated code would first
// build a tree for.
type decoder struct {
	json []byte
	// room is how many more levels may open. tooDeep is set when one could not.
	room               int
	malformed, tooDeep bool
	// label is the source_type of the log in hand.
	label string
}

// field is a varint, a fixed number, or bytes.
type field struct {
	tag    protowire.Number
	number uint64
	bytes  []byte
}

// cut reads a message's first field into f, and gives the rest. After a fault there is none.
func (d *decoder) cut(message []byte, f *field) (rest []byte) {
	tag, kind, n := protowire.ConsumeTag(message)
	*f = field{tag: tag}
	size := -1
	switch {
	case n < 0:
	case kind == protowire.BytesType:
		f.bytes, size = protowire.ConsumeBytes(message[n:])
	case kind == protowire.VarintType:
		f.number, size = protowire.ConsumeVarint(message[n:])
	case kind == protowire.Fixed64Type:
		f.number, size = protowire.ConsumeFixed64(message[n:])
	case kind == protowire.Fixed32Type:
		_, size = protowire.ConsumeFixed32(message[n:])
	}
	if size < 0 {
		d.malformed = true
		return nil
	}
	return message[n+size:]
}

// last gives the field of a message that counts for a tag.
func (d *decoder) last(message []byte, wanted protowire.Number) (found field) {
	for f := (field{}); len(message) > 0; {
		if message = d.cut(message, &f); f.tag == wanted {
			found = f
		}
	}
	return found
}

// log appends a Log as an object. A root that is none becomes its message.
func (d *decoder) log(message []byte) {
	d.label, d.tooDeep = "", false
	root := d.last(message, 2).bytes
	switch {
	case len(root) == 0:
		d.record(message, true)
	case d.last(root, 7).bytes != nil:
		d.record(d.last(root, 7).bytes, true)
	default:
		d.json = append(d.json, `{"message":`...)
		d.value(root)
		d.json = append(d.json, '}')
	}
}

func (d *decoder) record(message []byte, isRoot bool) {
	d.json = append(d.json, '{')
	for f := (field{}); len(message) > 0; {
		if message = d.cut(message, &f); f.tag != 1 {
			continue
		}
		var key, member []byte
		for entry := f.bytes; len(entry) > 0; {
			switch entry = d.cut(entry, &f); f.tag {
			case 1:
				key = f.bytes
			case 2:
				member = f.bytes
			}
		}
		if isRoot && string(key) == "source_type" {
			d.label = string(d.last(member, 1).bytes)
		}
		d.json = append(lex.AppendQuoted(lex.Separate(d.json), lex.View(key)), ':')
		d.value(member)
	}
	d.json = append(d.json, '}')
}

func (d *decoder) value(message []byte) {
	var f field
	for len(message) > 0 {
		message = d.cut(message, &f)
	}
	d.room--
	switch kind, float := f.tag, math.Float64frombits(f.number); {
	case d.room < 0:
		d.json, d.tooDeep = append(d.json, "null"...), true
	case kind == 1:
		d.json = lex.AppendQuoted(d.json, lex.View(f.bytes))
	case kind == 2:
		instant := time.Unix(int64(d.last(f.bytes, 1).number), int64(int32(d.last(f.bytes, 2).number)))
		d.json = append(instant.UTC().AppendFormat(append(d.json, '"'), time.RFC3339Nano), '"')
	case kind == 4:
		d.json = strconv.AppendInt(d.json, int64(f.number), 10)
	case kind == 5 && !math.IsInf(float, 0) && !math.IsNaN(float):
		d.json = value.Float(float).AppendJSON(d.json)
	case kind == 6:
		d.json = strconv.AppendBool(d.json, f.number != 0)
	case kind == 7:
		d.record(f.bytes, false)
	case kind == 8:
		d.json = append(d.json, '[')
		for items := f.bytes; len(items) > 0; {
			items, d.json = d.cut(items, &f), lex.Separate(d.json)
			d.value(f.bytes)
		}
		d.json = append(d.json, ']')
	default:
		d.json = append(d.json, "null"...)
	}
	d.room++
}
