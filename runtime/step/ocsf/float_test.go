package ocsf

import (
	"math"
	"testing"

	"github.com/pipec-dev/pipec/runtime/value"
)

func TestAMapRefusesNumbersThatMeanSomethingElse(t *testing.T) {
	w := writer{c: &value.Context{}, converts: true}
	latitude := &field{scalar: scalar{base: float}}
	when := &field{scalar: scalar{base: timestamp, least: math.MinInt64, most: math.MaxInt64}}
	for _, c := range []struct {
		attribute *field
		given     string
		want      outcome
	}{
		{latitude, `"1e999"`, refused}, {latitude, `-1e999`, refused}, {latitude, `1e-999`, written},
		{when, `1767225600`, refused}, {when, `"20210924"`, refused}, {when, `"007"`, refused}, {when, `-5`, refused},
		{when, `0`, written}, {when, `1767225600000`, written}, {when, `"1970-01-02T00:00:00Z"`, written},
	} {
		_, got := w.appendScalar(nil, c.attribute, value.JSON(c.given))
		if got != c.want {
			t.Errorf("%s has the outcome %d, want %d", c.given, got, c.want)
		}
	}
}

func TestAFloatIsNeverSpeltAsAnInteger(t *testing.T) {
	w := writer{c: &value.Context{}, converts: true}
	latitude := &field{scalar: scalar{base: float}}
	for given, want := range map[string]string{`20`: `20.0`, `"-25"`: `-25.0`, `55.6`: `55.6`, `1E2`: `1E2`} {
		got, result := w.appendScalar(nil, latitude, value.JSON(given))
		if result != written || string(got) != want {
			t.Errorf("%s is written as %s, want %s", given, got, want)
		}
	}
}
