package repeats

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/fn/internal/fntest"
)

func TestARepeatedKeyKeepsItsFirstPlace(t *testing.T) {
	fntest.OnJSON(t, Gather, map[string]string{
		`{}`:                          `{}`,
		`{"a":1,"b":2}`:               `{"a":1,"b":2}`,
		`{"a":1,"b":2,"a":[3],"a":4}`: `{"a":[1,[3],4],"b":2}`,
	})
}
