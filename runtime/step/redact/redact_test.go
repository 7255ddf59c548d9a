package redact_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/step/redact"
	"github.com/pipec-dev/pipec/runtime/value"
)

func TestMatchesAreReplacedWhereTheRulesSay(t *testing.T) {
	onlyA := &value.Selection{Fields: map[string]*value.Selection{"a": {}}}
	for _, test := range []struct {
		name       string
		inside     *value.Selection
		json, want string
	}{
		{"at any depth, but not in keys or numbers", nil, `{"123":[{"b":"x123y"},[],{}],"n":123}`, `{"123":[{"b":"x#y"},[],{}],"n":123}`},
		{"behind an escape", nil, `{"a":"1\u00323"}`, `{"a":"#"}`},
		{"overlapping matches as one", nil, `{"a":"12345 345"}`, `{"a":"# #"}`},
		{"only in the named field", onlyA, `{"a":{"b":"123","n":123},"c":"123"}`, `{"a":{"b":"#","n":123},"c":"123"}`},
		{"numbers in a named list", onlyA, `{"a":[123,7],"n":123}`, `{"a":["#",7],"n":123}`},
	} {
		rules := redact.Rules{Patterns: []*pattern.Pattern{pattern.MustCompile("123"), pattern.MustCompile("345")}, With: "#", Inside: test.inside}
		got := rules.Event(new(event.Workspace), test.json)
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestARawRecordIsSearchedWhole(t *testing.T) {
	rules := redact.Rules{
		Patterns: []*pattern.Pattern{pattern.MustCompile("123")},
		With:     "#",
		Inside:   &value.Selection{Fields: map[string]*value.Selection{"a": {}}},
	}
	got := rules.Raw(new(event.Workspace), `{"b":"123","n":123}`)
	if got != `{"b":"#","n":"#"}` {
		t.Errorf("got %s", got)
	}
}
