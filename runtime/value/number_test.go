package value

import (
	"math"
	"strconv"
	"testing"
)

// An integer that is still JSON takes the general path, which the shortcuts for signed integers must match.
func TestSignedIntegersComputeAsTheirJSONDoes(t *testing.T) {
	edges := []int64{math.MinInt64, math.MaxInt64}
	for _, shift := range []int{0, 30, 31, 32, 61, 62} {
		for offset := int64(-1); offset <= 1; offset++ {
			edges = append(edges, 1<<shift+offset, -1<<shift+offset)
		}
	}
	var c Context
	operators := map[string]func(a, b Value) Value{
		"+": c.Add, "-": c.Subtract, "*": c.Multiply,
		"==": func(a, b Value) Value { return Bool(c.Equal(a, b)) },
		"<":  func(a, b Value) Value { return Bool(c.Less(a, b, "")) },
		"<=": func(a, b Value) Value { return Bool(c.AtMost(a, b, "")) },
	}
	for name, apply := range operators {
		for _, a := range edges {
			for _, b := range edges {
				got := apply(Int(a), Int(b))
				want := apply(JSON(strconv.FormatInt(a, 10)), JSON(strconv.FormatInt(b, 10)))
				if got != want {
					t.Errorf("%d %s %d gives %v, want %v", a, name, b, got, want)
				}
			}
		}
	}
}
