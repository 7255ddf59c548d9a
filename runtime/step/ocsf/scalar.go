package ocsf

import (
	"bytes"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
	"github.com/pipec-dev/pipec/runtime/value"
)

// base is how an attribute's values are written in JSON.
type base uint8

const (
	anyJSON base = iota
	anyRecord
	text
	integer
	timestamp
	float
	boolean
)

var bases = map[string]base{"": anyRecord, "string_t": text, "integer_t": integer, "long_t": integer, "float_t": float, "boolean_t": boolean}

// scalar is what an attribute that is not one of OCSF's objects can hold.
type scalar struct {
	base        base
	least, most int64
	// fits tests the form of a text. It is nil if any text fits.
	fits func(string) bool
}

func scalarOf(a *schema.Attribute) scalar {
	t := schema.Load().Types[a.Type]
	s := scalar{base: bases[t.Base], least: math.MinInt64, most: math.MaxInt64}
	if t.Range != nil {
		s.least, s.most = t.Range[0], t.Range[1]
	}
	switch {
	case a.Type == "timestamp_t":
		s.base = timestamp
	case a.Type == "ip_t":
		s.fits = func(text string) bool { return len(text) <= t.MaxLen && isIP(text) }
	case t.Regex != "":
		pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(t.Regex) })
		s.fits = func(text string) bool { return pattern().MatchString(text) }
	case t.MaxLen > 0:
		s.fits = func(text string) bool { return utf8.RuneCountInString(text) <= t.MaxLen }
	}
	return s
}

func isIP(text string) bool {
	if isIPv4(text) {
		return true
	}
	if !strings.Contains(text, ":") {
		return false // such as "-" or a host's name, without the cost of an error
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

// isIPv4 accepts the same IPv4 addresses as netip.ParseAddr. It is quicker, since it builds no address.
func isIPv4(text string) bool {
	dots, digits, part := 0, 0, 0
	for i := range len(text) {
		switch {
		case isDigit(text[i]) && (digits == 0 || part > 0):
			digits++
			part = part*10 + int(text[i]-'0')
		case text[i] == '.' && digits > 0:
			dots++
			digits, part = 0, 0
		default:
			return false
		}
		if part > math.MaxUint8 {
			return false
		}
	}
	return dots == 3 && digits > 0
}

// appendScalar appends a value that is not null, if the attribute can hold it.
func (w *writer) appendScalar(json []byte, f *field, v value.Value) ([]byte, outcome) {
	switch f.scalar.base {
	case text:
		return w.appendText(json, f, v)
	case integer, timestamp:
		return w.appendInteger(json, f, v)
	case float:
		v = w.unquoted(v)
		if v.Kind() != value.KindNumber {
			return json, w.refuse("must be a number")
		}
		if isInfinite(w.c.Encode(v)) {
			return json, w.refuse("is out of range")
		}
		return appendFloat(json, v), written
	case boolean:
		v = w.unquoted(v)
		if v.Kind() != value.KindBool {
			return json, w.refuse("must be a boolean")
		}
	case anyRecord:
		if v.Kind() != value.KindRecord {
			return json, w.refuse("must be a record")
		}
	case anyJSON:
	}
	return v.AppendJSON(json), written
}

// isInfinite reports whether a JSON number is too large for 64 bits of floating point.
func isInfinite(number string) bool {
	_, err := strconv.ParseFloat(number, 64)
	return err != nil
}

// appendFloat appends a number with a fraction or an exponent, since OCSF's validator takes 20 for an integer only.
func appendFloat(json []byte, number value.Value) []byte {
	start := len(json)
	json = number.AppendJSON(json)
	if bytes.ContainsAny(json[start:], ".eE") {
		return json
	}
	return append(json, ".0"...)
}

// unquoted gives the number or the boolean that a string spells, if the writer converts. It leaves all else alone.
func (w *writer) unquoted(v value.Value) value.Value {
	spelling, isText := w.c.Text(v)
	if !isText || !w.converts || spelling == "" {
		return v
	}
	if spelling == "true" || spelling == "false" {
		return value.JSON(spelling)
	}
	end, status := lex.Number(spelling, 0)
	if status&lex.Malformed == 0 && end == len(spelling) && isDigit(spelling[end-1]) {
		return value.JSON(spelling)
	}
	return v
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func (w *writer) appendText(json []byte, f *field, v value.Value) ([]byte, outcome) {
	kind := v.Kind()
	if kind != value.KindString {
		if !w.converts || kind&(value.KindNumber|value.KindBool) == 0 {
			return json, w.refuse("must be a string")
		}
		v = value.String(w.c.Encode(v))
	}
	if f.scalar.fits != nil || f.members != nil {
		spelling, _ := w.c.Text(v)
		switch {
		case spelling == "" && w.converts:
		case f.members != nil && f.members[spelling] == nil:
			return json, w.refuse(outsideEnum)
		case f.members == nil && !f.scalar.fits(spelling):
			return json, w.refuse("is not well formed")
		}
	}
	start := len(json)
	json = v.AppendJSON(json)
	if w.converts && len(json)-start == len(`""`) {
		w.isLossy = true
		return json[:start], absent
	}
	return json, written
}

const outsideEnum = "is not a value of its enum"

// earliestNumber is a day of March 1973 in milliseconds. A smaller number is most likely seconds or a date, so a map
// refuses it as a timestamp.
const earliestNumber = 100_000_000_000

func (w *writer) appendInteger(json []byte, f *field, v value.Value) ([]byte, outcome) {
	// Digits that are spelled as JSON spells them are copied.
	digits, isText := w.c.Text(v)
	n, isPlain := lex.ShortDigits(digits)
	isPlain = isPlain && (w.converts || !isText) && (digits[0] != '0' || len(digits) == 1)
	isInteger := isPlain
	if !isPlain {
		n, isInteger = w.integerOf(f, v)
	}
	switch {
	case !isInteger:
		return json, w.refuse("must be an integer")
	case n < f.scalar.least || n > f.scalar.most:
		return json, w.refuse("is out of range")
	case f.scalar.base == timestamp && n < earliestNumber && n != 0 && w.converts && w.isNumeral(v):
		return json, w.refuse("is too small a number for milliseconds")
	case f.members != nil:
		w.member = f.memberOf(n)
		if w.member == nil {
			return json, w.refuse(outsideEnum)
		}
	}
	if isPlain {
		return append(json, digits...), written
	}
	return lex.AppendInt(json, n), written
}

// isNumeral reports whether a value is a number or the text of one, and so not a time.
func (w *writer) isNumeral(v value.Value) bool {
	spelling, _ := w.c.Text(v)
	_, isDigits := lex.ShortDigits(spelling)
	return isDigits || w.unquoted(v).Kind() == value.KindNumber
}

func (f *field) memberOf(id int64) *member {
	if id >= 0 && id <= otherID {
		return f.small[id]
	}
	var digits [20]byte
	return f.members[string(strconv.AppendInt(digits[:0], id, 10))]
}

func (w *writer) integerOf(f *field, v value.Value) (int64, bool) {
	if v.Kind() != value.KindString || !w.converts {
		return v.Int64()
	}
	spelling, _ := w.c.Text(v)
	n, isShort := lex.ShortDigits(spelling)
	if isShort {
		w.isLossy = w.isLossy || spelling[0] == '0' && len(spelling) > 1
		return n, true
	}
	if f.scalar.base == timestamp {
		t, isTime := instant.Parse(spelling, time.UTC)
		if isTime {
			w.isLossy = w.isLossy || t.Nanosecond()%int(time.Millisecond) != 0
			return t.UnixMilli(), true
		}
	}
	return w.unquoted(v).Int64()
}

// Holds reports whether an attribute that is no object can hold a constant, or for a list have it as an element.
// converts allows the conversions of a map.
func Holds(a *schema.Attribute, json string, converts bool) bool {
	w := writer{c: new(value.Context), converts: converts}
	_, result := w.appendScalar(nil, newField(a), value.JSON(json))
	return result != refused
}
