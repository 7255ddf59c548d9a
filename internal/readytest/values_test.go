package readytest

import (
	"slices"
	"testing"
)

func TestValuesAreFoundInEachSyntax(t *testing.T) {
	for text, want := range map[string][]string{
		`{"a": "x\":", "b": [1.5, {"c": null}]}`:                           {`"x\":"`, "1.5", "null"},
		`<13>host app[7]: user="kim lee",,10.0.0.1/22`:                     {"13", "host", "app", "7", ":", "user", "kim", "lee", "10.0.0.1/22"},
		`<Event xmlns='x'><At Time='1'/><Data Name='n'>a b</Data></Event>`: {"1", "a b"},
	} {
		var got []string
		for _, span := range Values(text) {
			got = append(got, text[span.Start:span.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", text, got, want)
		}
	}
}
