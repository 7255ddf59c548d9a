// Package protofield reads and writes protobuf messages one field at a time, for drivers that go between protobuf
// and JSON without the tree that generated code would build.
package protofield

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Field is one field of a message. Its Type says which of Uint and Text is set.
type Field struct {
	Number protowire.Number
	Type   protowire.Type
	// Uint is a varint or a fixed number.
	Uint uint64
	// Text is a string, bytes or an inner message. It shares the memory of the message.
	Text string
}

// Reader notes whether any message that it has read was malformed.
type Reader struct{ IsMalformed bool }

// Cut reads a message's first field into f, and gives the rest. After a fault, f is zero and nothing is left.
func (r *Reader) Cut(message string, f *Field) (rest string) {
	// Most fields are short texts, whose tag and length take one byte each.
	if len(message) >= 2 {
		tag, size := message[0], int(message[1])
		if tag&0x87 == byte(protowire.BytesType) && tag >= 8 && size < 0x80 && 2+size <= len(message) {
			*f = Field{Number: protowire.Number(tag >> 3), Type: protowire.BytesType, Text: message[2 : 2+size]}
			return message[2+size:]
		}
	}
	return r.cutAny(message, f)
}

func (r *Reader) cutAny(message string, f *Field) (rest string) {
	number, kind, tagSize := protowire.ConsumeTag(lex.Bytes(message))
	*f = Field{Number: number, Type: kind}
	content := lex.Bytes(message[max(tagSize, 0):])
	size := -1
	switch {
	case tagSize < 0:
	case kind == protowire.BytesType:
		var bytes []byte
		bytes, size = protowire.ConsumeBytes(content)
		f.Text = lex.View(bytes)
	case kind == protowire.VarintType:
		f.Uint, size = protowire.ConsumeVarint(content)
	case kind == protowire.Fixed64Type:
		f.Uint, size = protowire.ConsumeFixed64(content)
	case kind == protowire.Fixed32Type:
		var fixed uint32
		fixed, size = protowire.ConsumeFixed32(content)
		f.Uint = uint64(fixed)
	}
	if size < 0 {
		*f = Field{}
		r.IsMalformed = true
		return ""
	}
	return message[tagSize+size:]
}

// Last gives the field of a message that counts for a number. Its Number is 0 if there is none.
func (r *Reader) Last(message string, wanted protowire.Number) (found Field) {
	var f Field
	for message != "" {
		message = r.Cut(message, &f)
		if f.Number == wanted {
			found = f
		}
	}
	return found
}

// AppendText appends a field with a string, bytes or an inner message.
func AppendText[T string | []byte](dst []byte, number protowire.Number, content T) []byte {
	dst = protowire.AppendTag(dst, number, protowire.BytesType)
	dst = protowire.AppendVarint(dst, uint64(len(content)))
	return append(dst, content...)
}

// AppendUint appends a field with a varint.
func AppendUint(dst []byte, number protowire.Number, n uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), n)
}
