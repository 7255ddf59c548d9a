package selector_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/selector"
)

func TestSelectors(t *testing.T) {
	labels := map[string]string{"app.kubernetes.io/name": "web", "tier": "front", "bare": ""}
	for text, want := range map[string]bool{
		"": true, "tier": true, "!tier": false, "canary": false, "! canary": true,
		"tier=front": true, "tier == front": true, "tier!=front": false, "canary!=yes": true, "bare=": true, "canary=": false,
		"tier in (back, front)": true, "tier notin (back,front)": false, "canary notin (yes)": true, "canary in (yes)": false,
		"tier in (a,front), app.kubernetes.io/name=web": true, "tier=front,app.kubernetes.io/name=db": false,
	} {
		parsed, err := selector.Parse(text)
		if err != nil || parsed.Matches(labels) != want {
			t.Errorf("%q: want %v, got the opposite or %v", text, want, err)
		}
	}
	for _, text := range []string{" ", "a,", ",a", "a: b", "a=b c", "a in b", "a in (b", "!a=b", "a=b=c", "a='b'", "a>1"} {
		_, err := selector.Parse(text)
		if err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
