package table

import (
	"slices"
	"strings"
	"testing"
)

func TestAPathNestsUpToANameThatIsAColumnItself(t *testing.T) {
	isColumn := map[string]bool{"id.host": true, "a.b": true, "a.b.c.d": true}
	tooDeep := strings.Repeat("x.", maxNesting) + "x"
	for name, want := range map[string][]string{
		"ts":      {"ts"},
		"id.host": {"id", "host"},
		"a.b.c.d": {"a", "b.c.d"},
		tooDeep:   {tooDeep},
	} {
		got := keysOf(strings.Split(name, "."), isColumn)
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}
