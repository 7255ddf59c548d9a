package clickhouse

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pipec-dev/pipec/runtime/internal/instant"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// scalar appends a JSON value other than null, in a spelling that ClickHouse reads rightly as one type. It reports
// false if the type cannot hold the value.
type scalar func(c *value.Context, dst []byte, json string) (_ []byte, fits bool)

func scalarFor(name string, arguments []string) scalar {
	switch name {
	case "String":
		return appendString
	case "FixedString":
		size := numberAt(arguments, 0)
		return textThat(func(text string) bool { return len(text) <= size })
	case "Enum8", "Enum16":
		return enum(arguments)
	case "UUID":
		return textThat(isUUID)
	case "IPv4":
		return textThat(func(text string) bool { return addressOf(text).Is4() })
	case "IPv6":
		return textThat(func(text string) bool { return addressOf(text).IsValid() })
	case "Bool":
		return appendBool
	case "Int8", "Int16", "Int32", "Int64", "Int128", "Int256", "UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256":
		return integer(name)
	case "Float32", "BFloat16":
		return float(32)
	case "Float64":
		return float(64)
	case "Decimal":
		return decimal(numberAt(arguments, 0), numberAt(arguments, 1))
	case "Date", "Date32", "DateTime", "DateTime64":
		return newTimeType(name, arguments).append
	}
	// JSON, Dynamic, Variant and the rarer types are the server's to read.
	return func(_ *value.Context, dst []byte, json string) ([]byte, bool) { return append(dst, json...), true }
}

// whyNot says whether it is the range or the format of a value that keeps it from a scalar type.
func (t *dataType) whyNot(c *value.Context, json string) string {
	_, isNumber := numeral(json)
	isNumeric := t.name == "Decimal" || strings.Contains(t.name, "Int") || strings.Contains(t.name, "Float")
	switch {
	case strings.HasPrefix(t.name, "Date"):
		_, problem := newTimeType(t.name, t.arguments).read(c, json)
		return problem
	case isNumeric && isNumber:
		return "it is out of range, or would be rounded"
	case isNumeric:
		return "it is no number"
	case t.name == "FixedString" && json[0] == '"':
		return "it is too long"
	case strings.HasPrefix(t.name, "Enum"):
		return "it is none of the names"
	}
	return "its format is wrong"
}

// appendString writes any value but a string as its JSON.
func appendString(c *value.Context, dst []byte, json string) ([]byte, bool) {
	switch {
	case json[0] != '"':
		return lex.AppendQuoted(dst, json), true
	case lex.HasCodeEscape(json):
		// ClickHouse refuses half of a surrogate pair, which becomes U+FFFD here, as it does in an expression.
		return lex.AppendQuoted(dst, c.Format(value.JSON(json))), true
	}
	return append(dst, json...), true
}

// textThat gives a type of the strings that pass a test.
func textThat(isValid func(string) bool) scalar {
	return func(c *value.Context, dst []byte, json string) ([]byte, bool) {
		text, isText := c.Text(value.JSON(json))
		return lex.AppendQuoted(dst, text), isText && isValid(text)
	}
}

// enum takes arguments such as 'low' = 1.
func enum(arguments []string) scalar {
	isMember := map[string]bool{}
	for _, argument := range arguments {
		name, _ := cutQuoted(argument)
		isMember[name] = true
	}
	return textThat(func(text string) bool { return isMember[text] })
}

func isUUID(text string) bool {
	const withHyphens = 36
	return len(text) == withHyphens && uuid.Validate(text) == nil
}

// addressOf gives an invalid address for text that ClickHouse cannot hold as one.
func addressOf(text string) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return netip.Addr{}
	}
	return address
}

func appendBool(_ *value.Context, dst []byte, json string) ([]byte, bool) {
	switch json {
	case "true", "1", `"true"`:
		return append(dst, "true"...), true
	case "false", "0", `"false"`:
		return append(dst, "false"...), true
	}
	return dst, false
}

// timeType is a type for dates or times. ClickHouse would wrap or clamp a time outside of its years.
type timeType struct {
	firstYear, lastYear int
	// layout is empty for seconds since 1970. Every spelling is the same in any zone that the server has.
	layout string
	// needsOffset says that a time without an offset could be meant in the column's or the server's zone.
	needsOffset bool
}

func newTimeType(name string, arguments []string) timeType {
	needsOffset := !slices.Contains(arguments, "'UTC'")
	switch name {
	case "Date":
		return timeType{firstYear: 1970, lastYear: 2105, layout: time.DateOnly}
	case "Date32":
		return timeType{firstYear: 1900, lastYear: 2299, layout: time.DateOnly}
	case "DateTime":
		return timeType{firstYear: 1970, lastYear: 2105, needsOffset: needsOffset}
	}
	t := timeType{firstYear: 1900, lastYear: 2299, layout: time.RFC3339Nano, needsOffset: needsOffset}
	const nanoseconds = 9
	if numberAt(arguments, 0) == nanoseconds {
		t.lastYear = 2261
	}
	return t
}

// firstCountedYear is the earliest that a number may stand for. A year, a day's number, and digits such as 20240102 or
// 202401020304 all fall before it when they are read as a count since 1970.
const firstCountedYear = 1980

// read gives the time, or says why the type does not take the value.
func (t timeType) read(c *value.Context, json string) (_ time.Time, problem string) {
	at, isTime := instant.OfAnyUnit(c, value.JSON(json))
	year := at.Year()
	switch {
	case !isTime:
		return at, "its format is neither RFC 3339 nor a count since 1970, or there is no such time: use parse_time with a format"
	case year < t.firstYear || year > t.lastYear:
		return at, "its year is out of range"
	case year < firstCountedYear && !isDate(json) && !at.Equal(time.Unix(0, 0)):
		return at, "its format is unclear, since so small a number may be no count since 1970, so use parse_time or from_epoch"
	case t.needsOffset && lacksOffset(json):
		return at, "its format has no offset, and the column is not in 'UTC', so give the source a timezone or use parse_time"
	}
	return at, ""
}

func (t timeType) append(c *value.Context, dst []byte, json string) ([]byte, bool) {
	at, problem := t.read(c, json)
	if problem != "" {
		return dst, false
	}
	if t.layout == "" {
		return lex.AppendInt(dst, at.Unix()), true
	}
	dst = at.AppendFormat(append(dst, '"'), t.layout)
	return append(dst, '"'), true
}

// dependsOnZone reports whether what the type stores for a value differs from one zone to another.
func (t *dataType) dependsOnZone(json string) bool {
	switch t.name {
	case "DateTime", "DateTime64":
		return lacksOffset(json)
	case "Date", "Date32":
		hasTimeOfDay := len(json) > dateEnd+len(`"`)
		return hasTimeOfDay && lacksOffset(json)
	}
	return false
}

// lacksOffset reports whether the JSON of a time is a date, with or without a time of day, in no zone.
func lacksOffset(json string) bool {
	return isDate(json) && !strings.ContainsAny(json[dateEnd:], "+-Zz")
}

// yearEnd and dateEnd are places in the JSON of a date.
const yearEnd, dateEnd = len(`"2006`), len(`"2006-01-02`)

// isDate reports whether the JSON of a time starts with a date, and so is no number.
func isDate(json string) bool { return len(json) > dateEnd && json[yearEnd] == '-' }
