package template_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/template"
	"github.com/pipec-dev/pipec/runtime/value"
)

func FuzzAValueStaysOneSegmentOfAPath(f *testing.F) {
	for _, text := range []string{"a", "..", ".", "../x", "%2F", "a\x00b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		segment := string(template.AppendSegment(nil, text))
		decoded, _ := url.PathUnescape(segment)
		if path.Dir(path.Join("out", segment)) != "out" || text != "" && decoded != text {
			t.Fatalf("%q became %q", text, segment)
		}
	})
}

func TestANullInATemplateRejectsTheEventAtItsPlace(t *testing.T) {
	var reasons []string
	w := template.Evaluator{Workspace: new(event.Workspace), Reject: func(_ *event.Event, reason string) { reasons = append(reasons, reason) }}
	host := &template.Expr{At: "spec.cue:3", Eval: func(_ *value.Context, e *event.Event) value.Value { return e.This().Field("host") }}
	name := template.Template{{Text: "logs/"}, {Expr: host}}
	filled, ok := w.Fill(nil, name, &event.Event{JSON: `{"host":"a"}`}, template.AppendVerbatim)
	if !ok || string(filled) != "logs/a" {
		t.Errorf("got %q", filled)
	}
	_, ok = w.Fill(nil, name, &event.Event{JSON: `{}`}, template.AppendVerbatim)
	if ok || len(reasons) != 1 || !strings.HasPrefix(reasons[0], "spec.cue:3: ") {
		t.Errorf("the reasons are %q", reasons)
	}
}
