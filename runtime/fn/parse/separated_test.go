package parse

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestKVWithASeparator(t *testing.T) {
	kv := fntest.Spread(func(c *value.Context, at func(int) value.Value) value.Value { return KV(c, at(0), at(1), at(2)) })
	fntest.OnJSON(t, kv, map[string]string{
		`["a=x y| src ip = 1 |word||=2|a=b=c|e=","|"]`:   `{"a":["x y","b=c"],"src ip":"1","e":""}`,
		`["a: \"x, y\", \"b:c\" : 2, t: 10:30",",",":"]`: `{"a":"x, y","b:c":"2","t":"10:30"}`,
		`["\"x=1,y=2\",a=\"b\" c,p=\"C:\\\",q=1",","]`:   `{"a":"\"b\" c","p":"C:\\","q":"1"}`,
		`["a= b=1,  c=2"," "]`:                           `{"a":"","b":"1,","c":"2"}`,
		`["a 1, b x y",","," "]`:                         `{"a":"1","b":"x y"}`,
		`["a=>1\r\nb=>'2\r\n","\n","=>"]`:                `{"a":"1","b":"'2"}`,
	})
}

func TestACellWithoutANameIsNotLostInSilence(t *testing.T) {
	withNames := func(names string) func(*value.Context, value.Value) value.Value {
		return func(c *value.Context, v value.Value) value.Value {
			return CSV(c, v, value.Null(), value.JSON(names), value.String("-"))
		}
	}
	fntest.OnTexts(t, withNames(`["x","y"]`), map[string]string{
		"1,2,3":  "fails: parse_csv",
		"1,2,,4": "fails: parse_csv",
		"1,2,,-": `{"x":"1","y":"2"}`,
	})
	fntest.OnTexts(t, withNames(`["x",""]`), map[string]string{"1,2,3,4": `{"x":"1"}`})
}

func TestCSVWithNames(t *testing.T) {
	named := func(c *value.Context, v value.Value) value.Value {
		return CSV(c, v, value.Null(), value.JSON(`["x","","z"]`), value.Null())
	}
	fntest.OnTexts(t, named, map[string]string{`1,2,"3,4"`: `{"x":"1","z":"3,4"}`, ",2": `{"x":""}`, `"`: "fails: parse_csv"})
	withoutDashes := func(c *value.Context, v value.Value) value.Value {
		return CSV(c, v, value.Null(), value.JSON(`["x","y","z"]`), value.String("-"))
	}
	fntest.OnTexts(t, withoutDashes, map[string]string{`-,,--`: `{"y":"","z":"--"}`, `1,"-",3`: `{"x":"1","z":"3"}`})
}

func TestDecodeURL(t *testing.T) {
	fntest.OnTexts(t, DecodeURL, map[string]string{"a+b%20%C3%a9%2525": `"a+b é%25"`, "100% %ff%2": `"100% %ff%2"`})
}
