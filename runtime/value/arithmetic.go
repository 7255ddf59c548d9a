package value

import (
	"math"
	"math/bits"
)

// operands gives a and b as Number does. Unless both are numbers it gives nulls, and fails if neither was null.
// floatFlag is ofFloats if either operand has that flag, and otherwise 0.
func (c *Context) operands(operator string, a, b Value) (x, y Value, floatFlag form) {
	x, y = a.operand(), b.operand()
	if x.form == absent || y.form == absent {
		if !a.IsNull() && !b.IsNull() {
			c.Fail("cannot apply " + operator + " to " + a.Kind().String() + " and " + b.Kind().String())
		}
		return Value{}, Value{}, 0
	}
	floatFlag = (x.form | y.form) & ofFloats
	x.form &^= ofFloats
	y.form &^= ofFloats
	return x, y, floatFlag
}

// bothWhole reports whether two results of Number are integers.
func bothWhole(x, y Value) bool { return x.form != floating && y.form != floating }

// inexact gives the result of an operation that has no exact result in 64 bits. If either operand is a float, that is
// the approximation. For two integers it is a failure.
func (c *Context) inexact(operator string, x, y Value, floatFlag form, approximation float64) Value {
	if bothWhole(x, y) && floatFlag != ofFloats {
		return c.Fail(operator + ": integer overflow; for an approximate result, put float() around an operand")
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
	x, y, floatFlag := c.operands(operator, a, b)
	if !x.Exists() {
		return Value{}
	}
	if bothWhole(x, y) {
		n, fits := exactSum(x, y, subtract)
		if fits {
			return n.withFlag(floatFlag)
		}
	}
	if subtract {
		return c.inexact(operator, x, y, floatFlag, x.Float64()-y.Float64())
	}
	return c.inexact(operator, x, y, floatFlag, x.Float64()+y.Float64())
}

func exactSum(x, y Value, subtract bool) (n Value, fits bool) {
	xNegative, xSize := x.parts()
	yNegative, ySize := y.parts()
	if subtract {
		yNegative = !yNegative
	}
	if xNegative != yNegative {
		if xSize < ySize {
			return fromParts(yNegative, ySize-xSize)
		}
		return fromParts(xNegative, xSize-ySize)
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
	x, y, floatFlag := c.operands("*", a, b)
	if !x.Exists() {
		return Value{}
	}
	if bothWhole(x, y) {
		n, fits := exactProduct(x, y)
		if fits {
			return n.withFlag(floatFlag)
		}
	}
	return c.inexact("*", x, y, floatFlag, x.Float64()*y.Float64())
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
	x, y, floatFlag := c.operands("%", a, b)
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
	return n.withFlag(floatFlag)
}

// Power is **. It is exact for integers and an exponent that is not negative.
func (c *Context) Power(a, b Value) Value {
	x, y, floatFlag := c.operands("**", a, b)
	if !x.Exists() {
		return Value{}
	}
	isNegative, exponent := y.parts()
	if !bothWhole(x, y) || isNegative {
		return c.Finite("**", math.Pow(x.Float64(), y.Float64()))
	}
	n, fits := exactPower(x, exponent)
	if fits {
		return n.withFlag(floatFlag)
	}
	return c.inexact("**", x, y, floatFlag, math.Pow(x.Float64(), y.Float64()))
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
