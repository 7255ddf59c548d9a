package core

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var wantedPaths = []scan.Path{{"a", "b"}, {"a"}, {"b", "a", "b"}, {"b", "b"}, {"\ufffd"}, {""}, {"never"}}

func newContext() *value.Context {
	return &value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 4}}
}

func randomJSON(random *rand.Rand, depth int) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rarely := func(usual string, odd ...string) string {
		if random.IntN(16) == 0 {
			return oneOf(odd...)
		}
		return usual
	}
	if random.IntN(6) < depth {
		return rarely(oneOf("1", "null", "true", "{}", `"a\nb"`, `[{"a":1}]`, `"a text that is longer than one vector is"`), "\"\xff\"", "[1, 2]", "x")
	}
	var members []string
	for _, key := range []string{`"a"`, `"b"`, `""`} {
		if random.IntN(3) > 0 {
			key = rarely(key, `"a"`, `"\u0062"`, "\"\xfe\"")
			members = append(members, key+rarely(":", " : ")+randomJSON(random, depth+2))
		}
	}
	return rarely("{", " {") + strings.Join(members, ",") + rarely("}", "} ", "}}")
}

// checkPick picks twice, since a scanner learns from the first time.
func checkPick(t *testing.T, c *value.Context, picker *JSONPicker, input value.Value) {
	t.Helper()
	defer c.Release(c.Mark())
	whole := ParseJSON(c, input)
	wantFailure := c.TakeFailure()
	for range 2 {
		picked := picker.Pick(c, input)
		failure := c.TakeFailure()
		if failure != wantFailure {
			t.Fatalf("%q fails with %q, want %q", c.Format(input), failure, wantFailure)
		}
		for slot, path := range wantedPaths {
			want := whole
			for _, key := range path {
				want = want.Field(key)
			}
			if picked[slot] != want {
				t.Fatalf("%q: %q is %v, want %v", c.Format(input), path, picked[slot], want)
			}
		}
	}
}

func TestJSONPickerAgreesWithParseJSON(t *testing.T) {
	c, picker := newContext(), NewJSONPicker(wantedPaths)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		checkPick(t, c, picker, value.String(randomJSON(random, 0)))
	}
	for _, text := range []string{"", "1", `[{"a":1}]`, ` [ {"a":1} ]`, ` "a"`, "\ufeff{\"a\":1}", `{"a":[[[[1]]]]}`} {
		checkPick(t, c, picker, value.String(text))
	}
	checkPick(t, c, picker, value.Null())
	checkPick(t, c, picker, value.Int(1))
}

func FuzzJSONPicker(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(randomJSON(random, 0))
	}
	c, picker := newContext(), NewJSONPicker(wantedPaths)
	f.Fuzz(func(t *testing.T, text string) { checkPick(t, c, picker, value.String(text)) })
}

func BenchmarkJSONPicker(b *testing.B) {
	c, picker := newContext(), NewJSONPicker(wantedPaths)
	text := value.String(`{"time":"2025-01-01T00:00:00Z","a":{"id":17,"b":"login"},"tags":["x","y"],"b":{"a":{"b":true},"b":"kim"}}`)
	b.ReportAllocs()
	for b.Loop() {
		picker.Pick(c, text)
	}
}
