package refusal

import (
	"strings"
	"testing"
)

func TestTopicNames(t *testing.T) {
	for name, want := range map[string]bool{
		"a.b_c-1": true, strings.Repeat("a", 249): true,
		"": false, "..": false, "a b": false, "__consumer_offsets": false, strings.Repeat("a", 250): false,
	} {
		if isTopicName(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
