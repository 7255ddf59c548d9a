package parse

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestLEEF(t *testing.T) {
	attributes := func(c *value.Context, v value.Value) value.Value { return LEEF(c, v).Field("attributes") }
	const both = `{"a":"1","b":"x y"}`
	fntest.OnTexts(t, attributes, map[string]string{
		"<13>Jan  2 03:04:05 host LEEF:1.0|V|P|1|7|a=1\tb=x y\t\r\n": both,
		"LEEF:2.0|V|P|1|7|^|a=1^b=x y":                               both,
		"LEEF:2.0|V|P|1|7|x5E|a=1^b=x y":                             both,
		"LEEF:2.0|V|P|1|7|0x09|a=1\tb=x y":                           both,
		"LEEF:2.0|V|P|1|7|xa6|a=1¦b=x y":                             both,
		"LEEF:2.0|V|P|1|7|||a=1|b=x y":                               both,
		"LEEF:2.0|V|P|1|7||a=1\tb=x y":                               both,
		"LEEF:2.0|V|P|1|7|a=1\tb=x y":                                both,
		"LEEF:2.0|V|P|1|7|a=1|2\tb=":                                 `{"a":"1|2","b":""}`,
		"LEEF:1.0|V|P|1|7|a=C:\\n\tx\ta=b=c":                         `{"a":["C:\\n\tx","b=c"]}`,
		"LEEF:1.0|V|P|1|7":                                           `{}`,
		"LEEF:2.0|V|P|1|7|":                                          `{}`,
		"LEEF:1.0|V|P|1|a=1":                                         "fails: five fields",
		"CEF:0|V|P|1|7|":                                             "fails: five fields",
		"LEEF:3.0|V|P|1|7|":                                          "fails: the version",
		"LEEF:2.0|V|P|1|7|tab|a=1":                                   "fails: the delimiter",
	})
	fntest.Expect(t, LEEF, value.String(`LEEF:1.0|V\|W|P|1|7|`),
		`{"leef_version":"1.0","vendor":"V|W","product":"P","version":"1","event_id":"7","attributes":{}}`)
}

func FuzzLEEF(f *testing.F) {
	f.Add("LEEF:2.0|V|P|1|7|x5E|a=1^b=x y^=^c")
	f.Fuzz(func(t *testing.T, text string) {
		c := newContext()
		json := c.Encode(LEEF(c, value.String(text)))
		again, err := c.Parse(json)
		if err != nil || c.Encode(again) != json {
			t.Errorf("%s is not tidy JSON: %v", json, err)
		}
	})
}
