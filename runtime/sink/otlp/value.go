package otlp

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/internal/otlpwire"
	"github.com/pipec-dev/pipec/runtime/internal/protofield"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// The functions in this file turn valid, compact JSON into a protobuf field with a given number.

// appendString appends the text of a JSON string.
func appendString(dst []byte, number protowire.Number, quoted string) []byte {
	text := quoted[1 : len(quoted)-1]
	dst, start := protofield.Begin(dst, number)
	if strings.IndexByte(text, '\\') < 0 {
		return protofield.End(append(dst, text...), start)
	}
	return protofield.End(lex.AppendUnescaped(dst, text), start)
}

// appendPair appends a KeyValue.
func appendPair(dst []byte, number protowire.Number, quotedKey, json string) []byte {
	dst, start := protofield.Begin(dst, number)
	dst = appendString(dst, otlpwire.PairKey, quotedKey)
	dst = appendValue(dst, otlpwire.PairValue, json)
	return protofield.End(dst, start)
}

// appendPairs appends a KeyValue for each field of a record, which may be "".
func appendPairs(dst []byte, number protowire.Number, record string) []byte {
	if record == "" {
		return dst
	}
	dst, _ = appendPairsAt(dst, number, record, 0)
	return dst
}

// appendValue appends an AnyValue. That of null is empty.
func appendValue(dst []byte, number protowire.Number, json string) []byte {
	if json[0] != '"' {
		dst, _ = appendValueAt(dst, number, json, 0)
		return dst
	}
	dst, start := protofield.Begin(dst, number)
	return protofield.End(appendString(dst, otlpwire.ValueString, json), start)
}

// The functions below take the value that starts at an index, and give its end. So nested text is read only once.

func appendStringAt(dst []byte, number protowire.Number, json string, i int) (_ []byte, end int) {
	size := plainLength(json[i+1:])
	end = i + size + len(`""`)
	if json[end-1] != '"' || size >= oneByteLengths {
		end = lex.StringEnd(json, i)
		return appendString(dst, number, json[i:end]), end
	}
	dst = append(dst, byte(protowire.EncodeTag(number, protowire.BytesType)), byte(size))
	return append(dst, json[i+1:end-1]...), end
}

// oneByteLengths is the first length that takes two bytes in protobuf.
const oneByteLengths = 0x80

// plainLength counts the bytes before a quote or a backslash, eight at a time. It may stop short in a long text, and
// in the last seven bytes.
func plainLength(text string) (size int) {
	for ; size+8 <= len(text) && size < oneByteLengths; size += 8 {
		marks := lex.MarkQuoteOrBackslash(lex.Word(text[size : size+8]))
		if marks != 0 {
			return size + lex.FirstMarked(marks)
		}
	}
	return size
}

// appendPairAt takes a member, which starts with its key.
func appendPairAt(dst []byte, number protowire.Number, json string, i int) (_ []byte, end int) {
	dst, start := protofield.Begin(dst, number)
	dst, colon := appendStringAt(dst, otlpwire.PairKey, json, i)
	dst, end = appendValueAt(dst, otlpwire.PairValue, json, colon+1)
	return protofield.End(dst, start), end
}

func appendPairsAt(dst []byte, number protowire.Number, json string, i int) (_ []byte, end int) {
	if json[i+1] == '}' {
		return dst, i + len("{}")
	}
	for json[i] != '}' {
		dst, i = appendPairAt(dst, number, json, i+1)
	}
	return dst, i + 1
}

func appendElementsAt(dst []byte, json string, i int) (_ []byte, end int) {
	if json[i+1] == ']' {
		return dst, i + len("[]")
	}
	for json[i] != ']' {
		dst, i = appendValueAt(dst, otlpwire.ListValues, json, i+1)
	}
	return dst, i + 1
}

func appendValueAt(dst []byte, number protowire.Number, json string, i int) (_ []byte, end int) {
	dst, start := protofield.Begin(dst, number)
	var inner int
	switch json[i] {
	case '"':
		dst, end = appendStringAt(dst, otlpwire.ValueString, json, i)
	case '{':
		dst, inner = protofield.Begin(dst, otlpwire.ValuePairs)
		dst, end = appendPairsAt(dst, otlpwire.ListValues, json, i)
		dst = protofield.End(dst, inner)
	case '[':
		dst, inner = protofield.Begin(dst, otlpwire.ValueArray)
		dst, end = appendElementsAt(dst, json, i)
		dst = protofield.End(dst, inner)
	case 'n':
		end = i + len("null")
	case 't', 'f':
		end = lex.ValueEnd(json, i)
		dst = protofield.AppendUint(dst, otlpwire.ValueBool, protowire.EncodeBool(json[i] == 't'))
	default:
		dst, end = appendNumberAt(dst, json, i)
	}
	return protofield.End(dst, start), end
}

// appendNumberAt appends a number. The usual kind, a short integer that is not negative, is parsed while its end is
// found.
func appendNumberAt(dst []byte, json string, i int) (_ []byte, end int) {
	const digitsThatAlwaysFit = 18
	var count uint64
	for end = i; end < len(json) && '0' <= json[end] && json[end] <= '9'; end++ {
		count = count*10 + uint64(json[end]-'0')
	}
	digitsEnd := end
	if end < len(json) {
		end = lex.ValueEnd(json, end)
	}
	if end > digitsEnd || end-i > digitsThatAlwaysFit {
		return appendNumber(dst, json[i:end]), end
	}
	return protofield.AppendUint(dst, otlpwire.ValueInt, count), end
}

// appendNumber writes a number that OTLP has no room for as a string, so that it keeps its digits.
func appendNumber(dst []byte, json string) []byte {
	if hasFractionOrExponent(json) {
		double, err := strconv.ParseFloat(json, 64)
		if err == nil {
			return protofield.AppendFixed64(dst, otlpwire.ValueDouble, math.Float64bits(double))
		}
	} else {
		integer, err := strconv.Atoi(json)
		if err == nil {
			return protofield.AppendUint(dst, otlpwire.ValueInt, uint64(integer))
		}
	}
	return protofield.AppendText(dst, otlpwire.ValueString, json)
}

func hasFractionOrExponent(number string) bool {
	for i := range len(number) {
		if number[i] == '.' || number[i] > '9' {
			return true
		}
	}
	return false
}
