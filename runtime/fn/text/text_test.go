package text

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestCases(t *testing.T) {
	fntest.OnJSON(t, Lower, map[string]string{`"GÉT"`: `"gét"`, "null": "null", "1": "fails: lower needs a string"})
	fntest.OnTexts(t, Upper, map[string]string{"tcp é": `"TCP É"`})
}

func TestFunctionsOfTwoArguments(t *testing.T) {
	binary := func(function func(*value.Context, value.Value, value.Value) value.Value) fntest.Unary {
		return fntest.Spread(func(c *value.Context, at func(int) value.Value) value.Value { return function(c, at(0), at(1)) })
	}
	fntest.OnJSON(t, binary(Trim), map[string]string{`[" a\t"]`: `"a"`, `["/a/ ","/ "]`: `"a"`})
	fntest.OnJSON(t, binary(Split), map[string]string{`["a,,b",","]`: `["a","","b"]`, `["a",null]`: "null"})
	fntest.OnJSON(t, binary(Join), map[string]string{`[["a",1],"-"]`: `"a-1"`, `["a"]`: "fails: join needs a list"})
}

func TestSliceCountsCharacters(t *testing.T) {
	slice := fntest.Spread(func(c *value.Context, at func(int) value.Value) value.Value { return Slice(c, at(0), at(1), at(2)) })
	fntest.OnJSON(t, slice, map[string]string{`["éàüx",1,-1]`: `"àü"`, `[[1,2,3],-2]`: "[2,3]", `["ab",5]`: `""`, `["ab",0.5]`: "fails: slice"})
}
