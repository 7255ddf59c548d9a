package value

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Number gives a number in its one binary form, which is an integer if its value is whole and fits in
// 64 bits. It reports false for any other kind.
func (v Value) Number() (Value, bool) {
	switch v.form {
	case signed, unsigned:
		return v, true
	case floating:
		return fromFloat(math.Float64frombits(v.bits)), true
	case encoded:
		if kindByFirstByte[v.text[0]] == KindNumber {
			return parseNumber(v.text), true
		}
	default:
	}
	return Value{}, false
}

func parseNumber(text string) Value {
	const safeDigits = 18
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

func parseRareNumber(text string) Value {
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.Trim(fraction, "0") == "" && !strings.ContainsAny(whole, "eE") {
		digits, negative := strings.CutPrefix(whole, "-")
		if size, err := strconv.ParseUint(digits, 10, 64); err == nil {
			if n, fits := fromParts(negative, size); fits {
				return n
			}
		}
	}
	// The text is a valid number, so an error only says that the result is infinite.
	f, _ := strconv.ParseFloat(text, 64)
	return fromFloat(f)
}

func fromFloat(f float64) Value {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return Float(f)
	case f < 0:
		return Int(int64(f))
	}
	return Uint(uint64(f))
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

// parts splits an integer into sign and size, in which signed and unsigned arithmetic are the same.
func (v Value) parts() (negative bool, size uint64) {
	if v.form == signed && int64(v.bits) < 0 {
		return true, -v.bits
	}
	return false, v.bits
}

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
	// Only rounding at the top of an integer range can make different forms look equal.
	return cmp.Compare(a.form, b.form)
}

func (c *Context) operands(operator string, a, b Value) (x, y Value, ok bool) {
	x, leftOK := a.Number()
	y, rightOK := b.Number()
	if (!leftOK || !rightOK) && !a.IsNull() && !b.IsNull() {
		c.Fail("cannot apply " + operator + " to " + a.Kind().String() + " and " + b.Kind().String())
	}
	return x, y, leftOK && rightOK
}

func (c *Context) integer(negative bool, size, overflow uint64) Value {
	n, fits := fromParts(negative, size)
	if !fits || overflow != 0 {
		return c.Fail("integer overflow")
	}
	return n
}

func bothSigned(a, b Value) bool { return a.form == signed && b.form == signed }

// bothFit reports whether a and b are signed integers that need no more than this many bits.
func bothFit(a, b Value, width uint) bool {
	half := uint64(1) << (width - 1)
	return bothSigned(a, b) && ((a.bits+half)|(b.bits+half))>>width == 0
}

// Integers of these widths cannot overflow an int64 in a sum, and in a product.
const (
	summandWidth = 63
	factorWidth  = 32
)

// Add is +, which adds numbers and joins strings.
func (c *Context) Add(a, b Value) Value {
	if bothFit(a, b, summandWidth) {
		return Int(int64(a.bits) + int64(b.bits))
	}
	if a.Kind() == KindString && b.Kind() == KindString {
		return c.Concat(c.Format(a), c.Format(b))
	}
	return c.sum("+", a, b, false)
}

// Subtract is -.
func (c *Context) Subtract(a, b Value) Value {
	if bothFit(a, b, summandWidth) {
		return Int(int64(a.bits) - int64(b.bits))
	}
	return c.sum("-", a, b, true)
}

// Negate is unary -.
func (c *Context) Negate(v Value) Value {
	if v.Kind() != KindNumber {
		return c.Mistyped("-", v, "a number")
	}
	return c.Subtract(Int(0), v)
}

func (c *Context) sum(operator string, a, b Value, subtract bool) Value {
	x, y, ok := c.operands(operator, a, b)
	switch {
	case !ok:
		return Value{}
	case (x.form == floating || y.form == floating) && subtract:
		return c.Finite(x.Float64() - y.Float64())
	case x.form == floating || y.form == floating:
		return c.Finite(x.Float64() + y.Float64())
	}
	xNegative, xSize := x.parts()
	yNegative, ySize := y.parts()
	if xNegative == (yNegative != subtract) {
		size, carry := bits.Add64(xSize, ySize, 0)
		return c.integer(xNegative, size, carry)
	}
	return c.integer(xNegative != (xSize < ySize), max(xSize, ySize)-min(xSize, ySize), 0)
}

// Multiply is *.
func (c *Context) Multiply(a, b Value) Value {
	if bothFit(a, b, factorWidth) {
		return Int(int64(a.bits) * int64(b.bits))
	}
	x, y, ok := c.operands("*", a, b)
	switch {
	case !ok:
		return Value{}
	case x.form == floating || y.form == floating:
		return c.Finite(x.Float64() * y.Float64())
	}
	xNegative, xSize := x.parts()
	yNegative, ySize := y.parts()
	overflow, size := bits.Mul64(xSize, ySize)
	return c.integer(xNegative != yNegative, size, overflow)
}

// Divide is /, which gives a float.
func (c *Context) Divide(a, b Value) Value {
	x, y, ok := c.operands("/", a, b)
	switch {
	case !ok:
		return Value{}
	case y.bits == 0:
		return c.Fail("division by zero")
	}
	return c.Finite(x.Float64() / y.Float64())
}

// Remainder is %, which has the sign of its left side.
func (c *Context) Remainder(a, b Value) Value {
	x, y, ok := c.operands("%", a, b)
	switch {
	case !ok:
		return Value{}
	case y.bits == 0:
		return c.Fail("division by zero")
	case x.form == floating || y.form == floating:
		return c.Finite(math.Mod(x.Float64(), y.Float64()))
	}
	negative, xSize := x.parts()
	_, ySize := y.parts()
	return c.integer(negative, xSize%ySize, 0)
}

// Power is **. It is exact for integers and an exponent that is not negative.
func (c *Context) Power(a, b Value) Value {
	x, y, ok := c.operands("**", a, b)
	if !ok {
		return Value{}
	}
	inverse, exponent := y.parts()
	if x.form == floating || y.form == floating || inverse {
		return c.Finite(math.Pow(x.Float64(), y.Float64()))
	}
	result := Int(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			result = c.Multiply(result, x)
		}
		if exponent > 1 {
			x = c.Multiply(x, x)
		}
	}
	return result
}
