// Package core has the functions on types, numbers, lists and JSON.
package core

import (
	"math"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// TypeOf is type_of.
func TypeOf(_ *value.Context, v value.Value) value.Value {
	name := "null"
	n, _ := v.Number()
	switch v.Kind() {
	case value.KindBool:
		name = "bool"
	case value.KindNumber:
		name = "float"
		if n.IsInteger() {
			name = "int"
		}
	case value.KindString:
		name = "string"
	case value.KindList:
		name = "list"
	case value.KindRecord:
		name = "record"
	case value.KindNull:
	}
	return value.String(name)
}

// Int is int. It drops a fraction.
func Int(c *value.Context, v value.Value) value.Value {
	text, isText := c.Text(v)
	n, isShort := lex.ShortDigits(text)
	if isText && isShort {
		return value.Digits(text, n)
	}
	truncated := whole(c, "int", toNumber(c, "int", v), math.Trunc)
	if truncated.Exists() && !truncated.IsInteger() {
		return c.Fail("int: integer overflow")
	}
	return truncated
}

// Float is float.
func Float(c *value.Context, v value.Value) value.Value {
	n, ok := toNumber(c, "float", v).Number()
	if !ok {
		return value.Null()
	}
	return c.Finite("float", n.Float64())
}

func toNumber(c *value.Context, function string, v value.Value) value.Value {
	switch v.Kind() {
	case value.KindNumber:
		return v
	case value.KindBool:
		return value.If(v.IsTrue(), value.Int(1), value.Int(0))
	case value.KindString:
		if n := readNumber(strings.TrimSpace(c.Format(v))); n.Exists() {
			return n
		}
		return c.Fail(function + ": the text is not a number")
	default:
		return c.Mistyped(function, v, "a number, a string or a boolean")
	}
}

// readNumber takes JSON's numbers, and also 007, +1, .5 and 0x1f, as logs write them.
func readNumber(text string) value.Value {
	if end, status := lex.Number(text, 0); status == lex.Clean && end == len(text) {
		return value.JSON(text)
	}
	// strconv allocates its errors, so text that cannot be a number does not get there.
	if text == "" || !strings.Contains("+-.0123456789", text[:1]) || text == "-" || strings.Contains(text, "_") {
		return value.Null()
	}
	digits, base := strings.TrimPrefix(text, "+"), 10
	if len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		digits, base = text[2:], 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err == nil {
		return value.Uint(n)
	}
	signed, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return value.Int(signed)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
		return value.Float(f)
	}
	return value.Null()
}

// String is string.
func String(c *value.Context, v value.Value) value.Value {
	if v.Kind()&(value.KindNull|value.KindString) != 0 {
		return v
	}
	return value.String(c.Encode(v))
}

var boolSpellings = [...]struct {
	word    string
	meaning bool
}{{"true", true}, {"false", false}, {"t", true}, {"f", false}, {"yes", true}, {"no", false}, {"1", true}, {"0", false}}

// Bool is bool.
func Bool(c *value.Context, v value.Value) value.Value {
	switch v.Kind() {
	case value.KindBool:
		return v
	case value.KindNumber:
		return value.Bool(!c.Equal(v, value.Int(0)))
	case value.KindString:
		text := strings.TrimSpace(c.Format(v))
		for _, spelling := range &boolSpellings {
			if strings.EqualFold(text, spelling.word) {
				return value.Bool(spelling.meaning)
			}
		}
		return c.Fail("bool: the text is not a boolean")
	default:
		return c.Mistyped("bool", v, "a boolean, a number or a string")
	}
}

// ParseJSON is parse_json.
func ParseJSON(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_json", v)
	if !ok {
		return value.Null()
	}
	parsed, err := c.Parse(text)
	if err != nil {
		return failJSON(c, err)
	}
	return parsed
}

// ToJSON is to_json.
func ToJSON(c *value.Context, v value.Value) value.Value {
	if v.IsNull() {
		return value.Null()
	}
	return value.String(c.Encode(v))
}
