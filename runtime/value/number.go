package value

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Number gives a number in canonical form, so that equal numbers have equal bits: an integer if its value is whole
// and fits in 64 bits, and otherwise a float. It reports false for any other kind.
func (v Value) Number() (Value, bool) {
	n := v.operand()
	n.form &^= ofFloats
	return n, n.form != absent
}

// operand is Number, but keeps the flag ofFloats. It gives null for any other kind.
func (v Value) operand() Value {
	switch v.form {
	case floating:
		return fromFloat(math.Float64frombits(v.bits))
	case encoded:
		if kindByFirstByte[v.text[0]] == KindNumber {
			return parseNumber(v.text)
		}
		return Value{}
	case plainText:
		return Value{}
	default:
		return v
	}
}

// IsFloat reports whether v is a float to arithmetic, as 2.0 and 4 / 2 are, though they equal an integer.
func (v Value) IsFloat() bool {
	n := v.operand()
	return n.form == floating || n.form&ofFloats != 0
}

// withFlag adds a flag, which is ofFloats or 0, to an integer's form.
func (v Value) withFlag(flag form) Value {
	v.form |= flag
	return v
}

// parseNumber reads a valid JSON number. Its loop takes the usual case, a short integer without a sign.
func parseNumber(text string) Value {
	const safeDigits = 18 // so many digits cannot overflow an int64
	var n uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 || i == safeDigits {
			return parseRareNumber(text)
		}
		n = n*10 + uint64(digit)
	}
	return Value{bits: n, form: signed}
}

// parseDecimal reads a number such as 1700000000.25, where that takes one exact division.
func parseDecimal(text string) (f float64, ok bool) {
	const mostBytes, exactIntegers = 19, 1 << 53
	if len(text) > mostBytes {
		return 0, false
	}
	var digits, scale uint64 // scale is 0 before the point
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			digits = digits*10 + uint64(digit)
			scale *= 10
		case text[i] == '.':
			scale = 1
		default:
			return 0, false
		}
	}
	if scale == 0 || digits > exactIntegers {
		return 0, false
	}
	return float64(digits) / float64(scale), true
}

// parseRareNumber reads a number that has a sign, a fraction, an exponent or many digits.
func parseRareNumber(text string) Value {
	decimal, isDecimal := parseDecimal(text)
	if isDecimal {
		return fromFloat(decimal)
	}
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if strings.Trim(fraction, "0") == "" && !strings.ContainsAny(whole, "eE") {
		digits, negative := strings.CutPrefix(whole, "-")
		size, err := strconv.ParseUint(digits, 10, 64)
		n, fits := fromParts(negative, size)
		switch {
		case err == nil && fits && hasPoint:
			return n.withFlag(ofFloats)
		case err == nil && fits:
			return n
		}
	}
	// The text is a valid number, so an error only says that the result is infinite.
	f, _ := strconv.ParseFloat(text, 64)
	return fromFloat(f)
}

// fromFloat gives a whole float that fits in 64 bits as an integer with the flag ofFloats, and any other as a float.
func fromFloat(f float64) Value {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return Float(f)
	case f < 0:
		return Int(int64(f)).withFlag(ofFloats)
	}
	return Uint(uint64(f)).withFlag(ofFloats)
}

// IsInteger reports whether a result of Number is an integer.
func (v Value) IsInteger() bool { return v.form == signed || v.form == unsigned }

// Int64 gives v as an int64; false unless it is a whole number that fits.
func (v Value) Int64() (int64, bool) {
	if v.form == signed {
		return int64(v.bits), true
	}
	n, _ := v.Number()
	return int64(n.bits), n.form == signed
}

// Float64 gives a result of Number as the nearest float.
func (v Value) Float64() float64 {
	switch v.form {
	case signed:
		return float64(int64(v.bits))
	case unsigned:
		return float64(v.bits)
	default:
		return math.Float64frombits(v.bits)
	}
}

// parts splits an integer into its sign and its absolute value, so that one algorithm serves signed and unsigned.
func (v Value) parts() (negative bool, size uint64) {
	if v.form == signed && int64(v.bits) < 0 {
		return true, -v.bits
	}
	return false, v.bits
}

// fromParts is the opposite of parts. It reports false if the number is below the range of an int64.
func fromParts(negative bool, size uint64) (Value, bool) {
	if negative {
		return Value{bits: -size, form: signed}, size <= 1<<63
	}
	return Uint(size), true
}

// compareNumbers is exact, also between integers and floats. Both are results of Number.
func compareNumbers(a, b Value) int {
	switch {
	case a.form == signed && b.form == signed:
		return cmp.Compare(int64(a.bits), int64(b.bits))
	case a.form == unsigned && b.form == unsigned:
		return cmp.Compare(a.bits, b.bits)
	}
	if order := cmp.Compare(a.Float64(), b.Float64()); order != 0 {
		return order
	}
	// Different forms look equal only where an integer was rounded up to 2^63 or 2^64. The forms are declared in the
	// order of their ranges, so the later form is then the larger number.
	return cmp.Compare(a.form, b.form)
}
