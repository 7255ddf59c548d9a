package regex_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
	"github.com/pipec-dev/pipec/runtime/fn/regex"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var ports = pattern.MustCompile(`(?P<host>[a-z]+)(?::(?P<port>\d+))?(?:,(?P<port>\d+))?`)

func TestParseGivesTheGroupsThatTookPart(t *testing.T) {
	parse := func(c *value.Context, v value.Value) value.Value { return regex.Parse(c, v, ports) }
	fntest.OnTexts(t, parse, map[string]string{
		"web":       `{"host":"web"}`,
		"web:80":    `{"host":"web","port":"80"}`,
		"web:80,81": `{"host":"web","port":["80","81"]}`,
		"80":        "null",
	})
}

func TestAPickerGivesWhatParseDoes(t *testing.T) {
	picker := regex.NewPicker([]scan.Path{{"port"}, {"other"}}, ports)
	pick := func(c *value.Context, v value.Value) value.Value { return c.List(picker.Pick(c, v)...) }
	fntest.OnTexts(t, pick, map[string]string{
		"web":       `[null,null]`,
		"web,81":    `["81",null]`,
		"web:80,81": `[["80","81"],null]`,
		"80":        `[null,null]`,
	})
}

func TestReplaceExpandsGroupsInEachMatch(t *testing.T) {
	replaceWith := func(c *value.Context, with value.Value) value.Value {
		return regex.Replace(c, value.String("a:1 b:2!"), ports, with)
	}
	fntest.OnTexts(t, replaceWith, map[string]string{
		"$port@$1": `"1@a 2@b!"`,
		"$$":       `"$ $!"`,
		"$user":    "fails: names a group that the pattern lacks",
	})
}
