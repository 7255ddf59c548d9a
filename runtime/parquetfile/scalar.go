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

// scalar gives the nearest value that a column has, or null, and whether that tells all that the JSON does.
func (r *rows) scalar(kind column.Kind, json string) (_ parquet.Value, isExact bool) {
	isString := json[0] == '"'
	isNumber := json[0] == '-' || '0' <= json[0] && json[0] <= '9'
	switch {
	case kind == column.Text && isString:
		return r.text(json[1 : len(json)-1])
	case kind == column.Time && isString:
		return timestamp(json[1 : len(json)-1])
	case kind == column.Int && isNumber:
		return integer(json)
	case kind == column.Float && isNumber:
		return double(json)
	case kind == column.Bool && (json == "true" || json == "false"):
		return parquet.BooleanValue(json == "true"), true
	}
	return parquet.NullValue(), false
}

func (r *rows) text(body string) (_ parquet.Value, isExact bool) {
	start := len(r.texts)
	if strings.IndexByte(body, '\\') < 0 {
		r.texts = append(r.texts, body...)
		return parquet.ByteArrayValue(r.texts[start:]), true
	}
	r.texts = lex.AppendUnescaped(r.texts, body)
	text := r.texts[start:]
	// UTF-8 cannot spell half of a surrogate pair, which has become U+FFFD.
	mayHaveLostHalf := lex.HasCodeEscape(body) && bytes.ContainsRune(text, utf8.RuneError)
	return parquet.ByteArrayValue(text), !mayHaveLostHalf
}

// timestamp is exact for RFC 3339 in UTC, down to microseconds.
func timestamp(text string) (_ parquet.Value, isExact bool) {
	t, isTime := instant.Parse(text, time.UTC)
	if !isTime {
		return parquet.NullValue(), false
	}
	isUsual := len(text) <= len("2006-01-02T15:04:05.999999999Z") && strings.HasSuffix(text, "Z") && text[len(time.DateOnly)] == 'T'
	return parquet.Int64Value(t.UnixMicro()), isUsual && t.Nanosecond()%1000 == 0
}

// integer also reads a whole number that is spelled as 1.0 or 1e3.
func integer(number string) (_ parquet.Value, isExact bool) {
	n, err := strconv.ParseInt(number, 10, 64)
	if err == nil {
		return parquet.Int64Value(n), true
	}
	// Up to here, a double has every whole number.
	const limit = 1 << 53
	nearest, isExact := double(number)
	f := nearest.Double()
	if !isExact || f < -limit || f > limit || f != float64(int64(f)) {
		return parquet.NullValue(), false
	}
	return parquet.Int64Value(int64(f)), true
}

// double is exact if the shortest spelling of the nearest double is the same number.
func double(number string) (_ parquet.Value, isExact bool) {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return parquet.NullValue(), false
	}
	// A double keeps any decimal of this many digits.
	const safeDigits = 15
	if len(number) <= safeDigits && !strings.ContainsAny(number, "eE") {
		return parquet.DoubleValue(f), true
	}
	return parquet.DoubleValue(f), significantDigits(number) == significantDigits(strconv.FormatFloat(f, 'e', -1, 64))
}

func significantDigits(number string) string {
	exponent := strings.IndexAny(number, "eE")
	if exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}
