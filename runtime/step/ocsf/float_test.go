package ocsf

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/value"
)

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
