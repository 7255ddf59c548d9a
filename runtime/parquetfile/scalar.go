package parquetfile

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// fit says how well a column holds a value.
type fit uint8

const (
	none fit = iota
	// near is for a value of which the column lacks some detail.
	near
	exact
)

func exactIf(isExact bool) fit {
	if isExact {
		return exact
	}
	return near
}

// addScalar adds the nearest value that a column has, if there is one. The helpers give plain Go values, since a
// parquet.Value is slow to pass around.
func (r *rows) addScalar(n *node, json string, repeated int) fit {
	l := n.leaves[0]
	isString := json[0] == '"'
	isNumber := json[0] == '-' || '0' <= json[0] && json[0] <= '9'
	switch {
	case n.kind == column.Text && isString:
		text, f := r.text(json[1 : len(json)-1])
		r.put(l, parquet.ByteArrayValue(text), repeated, n.defined)
		return f
	case n.kind == column.Time && isString:
		micros, f := timestamp(json[1 : len(json)-1])
		if f != none {
			r.put(l, parquet.Int64Value(micros), repeated, n.defined)
		}
		return f
	case n.kind == column.Int && isNumber:
		whole, f := integer(json)
		if f != none {
			r.put(l, parquet.Int64Value(whole), repeated, n.defined)
		}
		return f
	case n.kind == column.Float && isNumber:
		nearest, f := double(json)
		if f != none {
			r.put(l, parquet.DoubleValue(nearest), repeated, n.defined)
		}
		return f
	case n.kind == column.Bool && (json == "true" || json == "false"):
		r.put(l, parquet.BooleanValue(json == "true"), repeated, n.defined)
		return exact
	}
	return none
}

func (r *rows) text(body string) ([]byte, fit) {
	if strings.IndexByte(body, '\\') < 0 {
		return lex.Bytes(body), exact
	}
	start := len(r.texts)
	r.texts = lex.AppendUnescaped(r.texts, body)
	text := r.texts[start:]
	// UTF-8 cannot spell half of a surrogate pair, which has become U+FFFD.
	mayHaveLostHalf := lex.HasCodeEscape(body) && bytes.ContainsRune(text, utf8.RuneError)
	return text, exactIf(!mayHaveLostHalf)
}

// timestamp is exact for RFC 3339 in UTC, down to microseconds.
func timestamp(text string) (micros int64, _ fit) {
	t, isTime := instant.Parse(text, time.UTC)
	if !isTime {
		return 0, none
	}
	isUsual := len(text) <= len("2006-01-02T15:04:05.999999999Z") && strings.HasSuffix(text, "Z") && text[len(time.DateOnly)] == 'T'
	return t.UnixMicro(), exactIf(isUsual && t.Nanosecond()%1000 == 0)
}

// integer also reads a whole number that is spelled as 1.0 or 1e3.
func integer(number string) (int64, fit) {
	n, err := strconv.Atoi(number)
	if err == nil {
		return int64(n), exact
	}
	// Up to here, a double has every whole number.
	const limit = 1 << 53
	nearest, f := double(number)
	if f != exact || nearest < -limit || nearest > limit || nearest != float64(int64(nearest)) {
		return 0, none
	}
	return int64(nearest), exact
}

// double is exact if the shortest spelling of the nearest double is the same number.
func double(number string) (float64, fit) {
	nearest, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, none
	}
	// A double keeps any decimal of this many digits.
	const safeDigits = 15
	if len(number) <= safeDigits && !strings.ContainsAny(number, "eE") {
		return nearest, exact
	}
	return nearest, exactIf(significantDigits(number) == significantDigits(strconv.FormatFloat(nearest, 'e', -1, 64)))
}

func significantDigits(number string) string {
	exponent := strings.IndexAny(number, "eE")
	if exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}
