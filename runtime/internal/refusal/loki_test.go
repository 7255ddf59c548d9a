package refusal

import (
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestATimeOutOfRangeIsToldFromNoTime(t *testing.T) {
	for text, want := range map[string]string{
		"1960-01-01T00:00:00Z": "out of range",
		"9999-01-01T00:00:00Z": "out of range",
		"junk":                 "neither RFC 3339",
	} {
		var reason string
		reject := func(_ *event.Event, given string) { reason = given }
		w := &driver.Output{Evaluator: template.Evaluator{Workspace: &event.Workspace{}, Reject: reject}}
		_, ok := LokiTime(w, &event.Event{}, "spec.cue:1", value.String(text))
		if ok || !strings.Contains(reason, want) {
			t.Errorf("%s: got %q, want %q", text, reason, want)
		}
	}
}
