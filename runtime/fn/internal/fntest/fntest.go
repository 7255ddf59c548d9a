// Package fntest helps to test the functions of expressions.
package fntest

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Unary is a function of one argument.
type Unary func(*value.Context, value.Value) value.Value

// NewContext returns a context with usual limits.
func NewContext() *value.Context {
	return &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 64}}
}

// Expect calls a function. want is its result as JSON, or "fails: " and a part of the reason.
func Expect(t *testing.T, function Unary, argument value.Value, want string) {
	t.Helper()
	c := NewContext()
	got := c.Encode(function(c, argument))
	failure := c.TakeFailure()
	reason, mustFail := strings.CutPrefix(want, "fails: ")
	if mustFail && !strings.Contains(failure, reason) || !mustFail && (got != want || failure != "") {
		t.Errorf("%.300s gives %.300s and the failure %q, want %.300s", c.Encode(argument), got, failure, want)
	}
}

// OnTexts is Expect for each text and what it must give.
func OnTexts(t *testing.T, function Unary, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		Expect(t, function, value.String(text), want)
	}
}

// OnJSON is OnTexts for arguments that are written as JSON.
func OnJSON(t *testing.T, function Unary, wants map[string]string) {
	t.Helper()
	for json, want := range wants {
		Expect(t, function, value.JSON(json), want)
	}
}

// Spread makes a Unary that takes the list of a function's arguments.
func Spread(call func(c *value.Context, argument func(int) value.Value) value.Value) Unary {
	return func(c *value.Context, list value.Value) value.Value { return call(c, list.Index) }
}
