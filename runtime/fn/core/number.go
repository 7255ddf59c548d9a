package core

import (
	"math"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Abs is abs.
func Abs(c *value.Context, v value.Value) value.Value {
	order, isNumber := c.Order(v, value.Int(0))
	n, _ := v.Number()
	switch {
	case !isNumber:
		return c.Mistyped("abs", v, "a number")
	case order < 0 && math.IsInf(n.Float64(), 0):
		return c.Finite("abs", math.Inf(1))
	case order < 0:
		return c.Negate(v)
	}
	return v
}

// Round is round. Halves go away from zero.
func Round(c *value.Context, v value.Value) value.Value { return whole(c, "round", v, math.Round) }

// Floor is floor.
func Floor(c *value.Context, v value.Value) value.Value { return whole(c, "floor", v, math.Floor) }

// Ceil is ceil.
func Ceil(c *value.Context, v value.Value) value.Value { return whole(c, "ceil", v, math.Ceil) }

// whole rounds a number with a function such as math.Floor.
func whole(c *value.Context, function string, v value.Value, round func(float64) float64) value.Value {
	n, ok := v.Number()
	if !ok {
		return c.Mistyped(function, v, "a number")
	}
	if n.IsInteger() {
		return n
	}
	rounded := c.Finite(function, round(n.Float64()))
	// A float that is too large for an integer is whole already, and stays a float.
	n, _ = rounded.Number()
	return n
}
