package list

import (
	"strconv"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestCompact(t *testing.T) {
	fntest.OnJSON(t, Compact, map[string]string{
		`{"a":null,"b":{"c":[null,{}]},"d":0,"e":"","f":[null,false,[[]],"null"]}`: `{"d":0,"e":"","f":[false,"null"]}`,
		`{"a":{}}`: `{}`, `[null]`: `[]`, `"x"`: `"x"`, `null`: `null`,
	})
}

func TestConcat(t *testing.T) {
	concat := fntest.Spread(func(c *value.Context, at func(int) value.Value) value.Value {
		return Concat(c, at(0), at(1), at(2), at(3), at(4), at(5))
	})
	fntest.OnJSON(t, concat, map[string]string{
		`[[1],null,[],[[2],null]]`: `[1,[2],null]`, `[null,null]`: `null`, `[[1],"a"]`: "fails: concat needs lists",
	})
}

func TestUnique(t *testing.T) {
	fntest.OnJSON(t, Unique, map[string]string{
		`[1,"1",1.0,"a","\u0061",null,null,{"a":1,"b":2},{"b":2,"a":1}]`: `[1,"1","a",null,{"a":1,"b":2}]`, `[]`: `[]`,
	})
	c := fntest.NewContext()
	list := c.NewList()
	for i := range 100000 {
		list.Add(value.String(strconv.Itoa(i % 50000)))
	}
	count := Unique(c, list.Done()).Count()
	if count != 50000 {
		t.Errorf("%d are left", count)
	}
}

func TestFlatten(t *testing.T) {
	fntest.OnJSON(t, Flatten, map[string]string{
		`[1,[[],[2,[{"a":[3]}]]]]`:                              `[1,2,{"a":[3]}]`,
		`{"a":{"b":{"c":1},"d":{}},"\u0065":[{"f":1}]}`:         `{"a.b.c":1,"a.d":{},"e":[{"f":1}]}`,
		`{"a.b":1,"a":{"b":2}}`:                                 `{"a.b":[1,2]}`,
		`{"` + strings.Repeat("k", 600000) + `":{"a":1,"b":2}}`: "fails: flatten: the result is larger",
	})
}

func TestPairs(t *testing.T) {
	fntest.OnJSON(t, Values, map[string]string{`{"a":1,"b":null}`: `[1,null]`, `[]`: "fails: values needs a record"})
	fntest.OnJSON(t, ToPairs, map[string]string{`{"a":1,"b":[2]}`: `[["a",1],["b",[2]]]`, `{}`: `[]`})
	fntest.OnJSON(t, FromPairs, map[string]string{
		`[["a",1],[7,null],["\u0061",2],["q\"",3]]`: `{"a":2,"7":null,"q\"":3}`,
		`[["a"]]`: "fails: from_pairs: an element", `[[null,1]]`: "fails: from_pairs: a key is null",
	})
}
