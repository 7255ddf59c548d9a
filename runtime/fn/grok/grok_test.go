package grok_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/grok"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var parser = grok.New([]scan.Path{{"src", "ip"}, {"src", "port"}, {"word"}},
	grok.Pattern{Regex: pattern.NewMarked(`((?P<IPv4>))(?::(\w+))?`, "", nil), Captures: []grok.Capture{{Field: 0}, {Field: 1, Type: grok.Int}}},
	grok.Pattern{Regex: pattern.NewMarked(`(\w+)(?: (\w+) (\w+))?`, "", nil), Captures: []grok.Capture{{Field: 2}, {Field: 2}, {Field: 2}}},
)

func TestParseAndPickAgree(t *testing.T) {
	c := &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 32}}
	picker := grok.NewPicker([]scan.Path{{}, {""}, {"src"}, {"word"}}, parser)
	for _, each := range []struct{ text, want, failure string }{
		{"10.0.0.1:022", `{"src":{"ip":"10.0.0.1","port":22}}`, ""},
		{"a 10.0.0.1", `{"src":{"ip":"10.0.0.1"}}`, ""},
		{"a b c", `{"word":["a","b","c"]}`, ""},
		{"!", "null", ""},
		{"10.0.0.1:ssh", "null", "parse_grok: the capture src.port is not a number that fits an int"},
	} {
		whole := grok.Parse(c, value.String(each.text), parser)
		failure := c.TakeFailure()
		if c.Encode(whole) != each.want || failure != each.failure {
			t.Errorf("%q: got %s and %q", each.text, c.Encode(whole), failure)
		}
		got := c.Encode(c.List(picker.Pick(c, value.String(each.text))...))
		failure = c.TakeFailure()
		want := c.Encode(c.List(whole, value.If(whole.IsNull(), whole, value.Bool(true)), whole.Field("src"), whole.Field("word")))
		if got != want || failure != each.failure {
			t.Errorf("%q: picked %s and %q, want %s", each.text, got, failure, want)
		}
		quiet := grok.ParseOrNull(c, value.String(each.text), parser)
		if c.Encode(quiet) != each.want || c.HasFailed() {
			t.Errorf("%q: ParseOrNull gives %s", each.text, c.Encode(quiet))
		}
	}
}
