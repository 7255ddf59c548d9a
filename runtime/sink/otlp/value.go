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
	if strings.IndexByte(text, '\\') < 0 {
		return protofield.AppendText(dst, number, text)
	}
	dst, start := protofield.Begin(dst, number)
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
	for key, json := range lex.Members(record) {
		dst = appendPair(dst, number, key, json)
	}
	return dst
}

// appendValue appends an AnyValue. That of null is empty.
func appendValue(dst []byte, number protowire.Number, json string) []byte {
	dst, start := protofield.Begin(dst, number)
	switch json[0] {
	case 'n':
	case '"':
		dst = appendString(dst, otlpwire.ValueString, json)
	case 't', 'f':
		dst = protofield.AppendUint(dst, otlpwire.ValueBool, protowire.EncodeBool(json[0] == 't'))
	case '{':
		dst = appendRecord(dst, json)
	case '[':
		dst = appendList(dst, json)
	default:
		dst = appendNumber(dst, json)
	}
	return protofield.End(dst, start)
}

func appendRecord(dst []byte, record string) []byte {
	dst, start := protofield.Begin(dst, otlpwire.ValuePairs)
	return protofield.End(appendPairs(dst, otlpwire.ListValues, record), start)
}

func appendList(dst []byte, list string) []byte {
	dst, start := protofield.Begin(dst, otlpwire.ValueArray)
	for element := range lex.Elements(list) {
		dst = appendValue(dst, otlpwire.ListValues, element)
	}
	return protofield.End(dst, start)
}

// appendNumber writes a number that OTLP has no room for as a string, so that it keeps its digits.
func appendNumber(dst []byte, json string) []byte {
	if hasFractionOrExponent(json) {
		double, err := strconv.ParseFloat(json, 64)
		if err == nil {
			return protofield.AppendFixed64(dst, otlpwire.ValueDouble, math.Float64bits(double))
		}
	} else {
		integer, err := strconv.ParseInt(json, 10, 64)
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
