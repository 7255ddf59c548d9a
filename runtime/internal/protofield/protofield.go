// Package protofield reads and writes protobuf messages one field at a time, for drivers that go between protobuf
// and JSON without the tree that generated code would build.
package protofield

import (
	"encoding/binary"
	"slices"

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

const (
	// continues is set in each byte of a varint but the last.
	continues = 0x80
	// typeBits are the bits of a tag that hold the field's type. The others hold its number.
	typeBits = 0x07
)

// Reader notes whether any message that it has read was malformed.
type Reader struct{ IsMalformed bool }

// Cut reads a message's first field into f, and gives the rest. After a fault, f is zero and nothing is left.
func (r *Reader) Cut(message string, f *Field) (rest string) {
	// Most fields are short texts, whose tag and length take one byte each.
	if len(message) >= 2 {
		tag, size := message[0], int(message[1])
		isTextTag := tag&(continues|typeBits) == byte(protowire.BytesType) && tag > typeBits
		if isTextTag && size < continues && 2+size <= len(message) {
			*f = Field{Number: protowire.Number(tag >> 3), Type: protowire.BytesType, Text: message[2 : 2+size]}
			return message[2+size:]
		}
	}
	return r.cutAny(message, f)
}

// CutShortText is a shortcut for a caller that expects a certain field, whose number is below 16. If the message
// starts with that field, as a text of under 128 bytes, it gives the text and the rest. It is small enough to be inlined.
func CutShortText(message string, number protowire.Number) (text, rest string, ok bool) {
	if len(message) < 2 || message[0] != byte(number)<<3|byte(protowire.BytesType) {
		return "", message, false
	}
	end := 2 + int(message[1])
	if message[1] >= continues || end > len(message) {
		return "", message, false
	}
	return message[2:end], message[end:], true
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

// Last gives a message's last field with a number, which in protobuf overrides any earlier one. Its Number is 0 if
// there is none.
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

// AppendFixed64 appends a field with a fixed64 or the bits of a double.
func AppendFixed64(dst []byte, number protowire.Number, n uint64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(dst, number, protowire.Fixed64Type), n)
}

// AppendHead appends what comes before a text or an inner message of a known size.
func AppendHead(dst []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.BytesType), uint64(size))
}

// Begin starts a text or an inner message whose size is not known yet, and whose number is below 16. The caller appends
// the content, and then calls End with start.
func Begin(dst []byte, number protowire.Number) (_ []byte, start int) {
	dst = append(dst, byte(protowire.EncodeTag(number, protowire.BytesType)), 0)
	return dst, len(dst)
}

// End gives a field from Begin its length.
func End(dst []byte, start int) []byte {
	size := len(dst) - start
	if size >= continues {
		return endLong(dst, start)
	}
	dst[start-1] = byte(size)
	return dst
}

// endLong moves the content, to make room for a length of several bytes.
func endLong(dst []byte, start int) []byte {
	var room [binary.MaxVarintLen64]byte
	length := protowire.AppendVarint(room[:0], uint64(len(dst)-start))
	return slices.Replace(dst, start-1, start, length...)
}
