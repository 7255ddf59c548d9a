package otlp

import (
	"encoding/base64"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// numeral gives the digits of a number, which may come as a string.
func numeral(json string) string { return strings.Trim(json, `"`) }

// integer gives the plain digits of a whole number, which may also come as 5.0 or 1.7e18. What is no whole number
// comes back in a form that strconv refuses.
func integer(json string) string {
	const longest = 64
	text := numeral(json)
	if !strings.ContainsAny(text, ".eE") || len(text) > longest || strings.Trim(text, "0123456789+-.eE") != "" {
		return text
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	rough, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return text
	case strings.Trim(mantissa, "+-.0") == "":
		return "0"
	case math.Abs(rough) < 1: // exact arithmetic is slow on a huge negative exponent
		return text
	}
	exact, isNumber := new(big.Rat).SetString(text)
	if !isNumber {
		return text
	}
	return exact.RatString()
}

// stringValue writes a string, with U+FFFD for half a surrogate pair.
func (d jsonDecoder) stringValue(json string) {
	if d.is('"', json) && !strings.Contains(json, `\u`) {
		d.json = append(d.json, json...)
		return
	}
	d.json = lex.AppendQuoted(d.json, d.text(json))
}

// bytesValue takes base64 in either alphabet, with or without padding.
func (d jsonDecoder) bytesValue(json string) {
	text := d.text(json)
	encoding := base64.StdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.URLEncoding
	}
	if !strings.Contains(text, "=") {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	content, err := encoding.DecodeString(text)
	if err != nil {
		d.fail("has a bytesValue that is not base64")
	}
	d.bytes(content)
}
