// Package value is what expressions compute with. A Value usually points into an event or into a
// Context's buffers, so it is good only until the event has been processed.
package value

import (
	"math"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Kind is one kind of JSON value, or a set of them.
type Kind uint8

// The kinds.
const (
	KindNull Kind = 1 << iota
	KindBool
	KindNumber
	KindString
	KindList
	KindRecord
)

func (k Kind) String() string {
	switch k {
	case KindNull:
		return "null"
	case KindBool:
		return "a boolean"
	case KindNumber:
		return "a number"
	case KindString:
		return "a string"
	case KindList:
		return "a list"
	case KindRecord:
		return "a record"
	}
	return ""
}

// form is how a Value is held.
type form uint8

const (
	absent form = iota
	// encoded is JSON text, which keeps the spelling that the input had.
	encoded
	plainText
	// signed is an int64 in bits. If text is not empty, it holds the same number's digits.
	signed
	// unsigned is only for integers above math.MaxInt64.
	unsigned
	floating

	// ofFloats is a flag that is added to signed or unsigned for a whole number that is spelled as a float (2.0), or
	// that was computed from one. It is as exact as an integer, but where an integer would overflow, arithmetic goes on
	// with floats.
	ofFloats form = 8
)

// Value is a JSON value, in four words so that the compiler keeps it in registers. The zero Value is
// the null of an absent field.
type Value struct {
	text string
	bits uint64
	form form
}

// Null gives the null of an absent field.
func Null() Value { return Value{} }

// JSON wraps valid, compact JSON without repeated keys. The empty string is an absent field.
func JSON(json string) Value {
	if json == "" {
		return Value{}
	}
	return Value{text: json, form: encoded}
}

// String wraps text.
func String(text string) Value { return Value{text: text, form: plainText} }

// Int wraps an integer.
func Int(n int64) Value { return Value{bits: uint64(n), form: signed} }

// Digits wraps an integer that was read from decimal digits, and keeps those to write it with.
func Digits(digits string, n int64) Value {
	if digits[0] == '0' {
		return Int(n)
	}
	return Value{text: digits, bits: uint64(n), form: signed}
}

// Uint wraps an unsigned integer.
func Uint(n uint64) Value {
	if n <= math.MaxInt64 {
		return Int(int64(n))
	}
	return Value{bits: n, form: unsigned}
}

// Float wraps a finite float. Context.Finite takes one that may not be.
func Float(f float64) Value { return Value{bits: math.Float64bits(f), form: floating} }

// Bool wraps a boolean.
func Bool(b bool) Value {
	if b {
		return Value{text: "true", form: encoded}
	}
	return Value{text: "false", form: encoded}
}

var kindByFirstByte = [256]Kind{
	'n': KindNull, 't': KindBool, 'f': KindBool, '"': KindString, '[': KindList, '{': KindRecord,
	'-': KindNumber, '0': KindNumber, '1': KindNumber, '2': KindNumber, '3': KindNumber, '4': KindNumber,
	'5': KindNumber, '6': KindNumber, '7': KindNumber, '8': KindNumber, '9': KindNumber,
}

// Kind gives the value's kind.
func (v Value) Kind() Kind {
	switch v.form {
	case encoded:
		return kindByFirstByte[v.text[0]]
	case absent:
		return KindNull
	case plainText:
		return KindString
	default:
		return KindNumber
	}
}

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return v.form == absent || v.form == encoded && v.text[0] == 'n' }

// Exists reports whether v is anything but an absent field.
func (v Value) Exists() bool { return v.form != absent }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.form == encoded && v.text[0] == 't' }

// Or gives v, or fallback if v is null.
func (v Value) Or(fallback Value) Value {
	if v.IsNull() {
		return fallback
	}
	return v
}

// If gives one of two values.
func If(condition bool, then, otherwise Value) Value {
	if condition {
		return then
	}
	return otherwise
}

// PlainText gives the text of a value that String has made.
func (v Value) PlainText() (text string, isPlain bool) { return v.text, v.form == plainText }

// AppendJSON appends v as JSON.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.form {
	case encoded:
		return append(dst, v.text...)
	case plainText:
		return lex.AppendQuoted(dst, v.text)
	case signed, signed | ofFloats:
		return lex.AppendInt(dst, int64(v.bits))
	case unsigned, unsigned | ofFloats:
		return strconv.AppendUint(dst, v.bits, 10)
	case floating:
		f := math.Float64frombits(v.bits)
		notation := byte('f')
		// JavaScript and encoding/json change to an exponent at the same sizes.
		if size := math.Abs(f); size >= 1e21 || size != 0 && size < 1e-6 {
			notation = 'e'
		}
		return strconv.AppendFloat(dst, f, notation, -1, 64)
	default:
		return append(dst, "null"...)
	}
}
