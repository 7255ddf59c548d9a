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
	n := v.operand()
	n.form &^= ofFloats
	return n, n.form != absent
}

// operand is Number with the mark ofFloats. It gives null for any other kind.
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

// marked adds mark, which is ofFloats or nothing, to an integer.
func (v Value) marked(mark form) Value {
	v.form |= mark
	return v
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
			return n.marked(ofFloats)
		case err == nil && fits:
			return n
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
		return Int(int64(f)).marked(ofFloats)
	}
	return Uint(uint64(f)).marked(ofFloats)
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

// operands gives a and b as Number does, or null for x unless both are numbers. mark is ofFloats if either has that.
func (c *Context) operands(operator string, a, b Value) (x, y Value, mark form) {
	x, y = a.operand(), b.operand()
	if x.form == absent || y.form == absent {
		if !a.IsNull() && !b.IsNull() {
			c.Fail("cannot apply " + operator + " to " + a.Kind().String() + " and " + b.Kind().String())
		}
		return Value{}, Value{}, 0
	}
	mark = (x.form | y.form) & ofFloats
	x.form &^= ofFloats
	y.form &^= ofFloats
	return x, y, mark
}

// bothWhole reports whether two results of Number are integers.
func bothWhole(x, y Value) bool { return x.form != floating && y.form != floating }

// inexact is the result where integers cannot give one: approximation, unless the operands are true integers.
func (c *Context) inexact(operator string, x, y Value, mark form, approximation float64) Value {
	if bothWhole(x, y) && mark != ofFloats {
		return c.Fail(operator + ": integer overflow")
	}
	return c.Finite(operator, approximation)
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
		return c.addTexts(c.Format(a), c.Format(b))
	}
	return c.sum("+", a, b, false)
}

func (c *Context) addTexts(a, b string) Value {
	if !c.ResultFits("+", len(a)+len(b)) {
		return Value{}
	}
	return c.Concat(a, b)
}

// Subtract is -, which gives the seconds between two times, too.
func (c *Context) Subtract(a, b Value) Value {
	if bothFit(a, b, summandWidth) {
		return Int(int64(a.bits) - int64(b.bits))
	}
	if a.Kind() == KindString && b.Kind() == KindString {
		return c.subtractTexts(c.Format(a), c.Format(b))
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
	x, y, mark := c.operands(operator, a, b)
	if !x.Exists() {
		return Value{}
	}
	if bothWhole(x, y) {
		n, fits := exactSum(x, y, subtract)
		if fits {
			return n.marked(mark)
		}
	}
	if subtract {
		return c.inexact(operator, x, y, mark, x.Float64()-y.Float64())
	}
	return c.inexact(operator, x, y, mark, x.Float64()+y.Float64())
}

func exactSum(x, y Value, subtract bool) (n Value, fits bool) {
	xNegative, xSize := x.parts()
	yNegative, ySize := y.parts()
	if xNegative != (yNegative != subtract) {
		return fromParts(xNegative != (xSize < ySize), max(xSize, ySize)-min(xSize, ySize))
	}
	size, carry := bits.Add64(xSize, ySize, 0)
	n, fits = fromParts(xNegative, size)
	return n, fits && carry == 0
}

// Multiply is *.
func (c *Context) Multiply(a, b Value) Value {
	if bothFit(a, b, factorWidth) {
		return Int(int64(a.bits) * int64(b.bits))
	}
	x, y, mark := c.operands("*", a, b)
	if !x.Exists() {
		return Value{}
	}
	if bothWhole(x, y) {
		n, fits := exactProduct(x, y)
		if fits {
			return n.marked(mark)
		}
	}
	return c.inexact("*", x, y, mark, x.Float64()*y.Float64())
}

func exactProduct(x, y Value) (n Value, fits bool) {
	xNegative, xSize := x.parts()
	yNegative, ySize := y.parts()
	overflow, size := bits.Mul64(xSize, ySize)
	n, fits = fromParts(xNegative != yNegative, size)
	return n, fits && overflow == 0
}

// Divide is /, which gives a float.
func (c *Context) Divide(a, b Value) Value {
	x, y, _ := c.operands("/", a, b)
	switch {
	case !x.Exists():
		return Value{}
	case y.bits == 0:
		return c.Fail("/: division by zero")
	}
	return c.Finite("/", x.Float64()/y.Float64())
}

// Remainder is %, which has the sign of its left side.
func (c *Context) Remainder(a, b Value) Value {
	x, y, mark := c.operands("%", a, b)
	switch {
	case !x.Exists():
		return Value{}
	case y.bits == 0:
		return c.Fail("%: division by zero")
	case !bothWhole(x, y):
		return c.Finite("%", math.Mod(x.Float64(), y.Float64()))
	}
	negative, xSize := x.parts()
	_, ySize := y.parts()
	n, _ := fromParts(negative, xSize%ySize) // it is no larger than x
	return n.marked(mark)
}

// Power is **. It is exact for integers and an exponent that is not negative.
func (c *Context) Power(a, b Value) Value {
	x, y, mark := c.operands("**", a, b)
	if !x.Exists() {
		return Value{}
	}
	inverse, exponent := y.parts()
	if !bothWhole(x, y) || inverse {
		return c.Finite("**", math.Pow(x.Float64(), y.Float64()))
	}
	n, fits := exactPower(x, exponent)
	if fits {
		return n.marked(mark)
	}
	return c.inexact("**", x, y, mark, math.Pow(x.Float64(), y.Float64()))
}

func exactPower(base Value, exponent uint64) (n Value, fits bool) {
	n, fits = Int(1), true
	for ; exponent > 0 && fits; exponent >>= 1 {
		if exponent&1 == 1 {
			n, fits = exactProduct(n, base)
		}
		if exponent > 1 && fits {
			base, fits = exactProduct(base, base)
		}
	}
	return n, fits
}
