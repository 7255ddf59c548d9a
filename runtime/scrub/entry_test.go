package scrub_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/pattern"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/scrub"
	"github.com/pipec-dev/pipec/runtime/step/redact"
	"github.com/pipec-dev/pipec/runtime/value"
)

func newWorkspace() *event.Workspace {
	w := &event.Workspace{Table: scan.NewTable(nil)}
	w.Limits = value.Limits{EventSize: 1 << 20, Depth: 16}
	return w
}

func redaction(expression string) scrub.Redaction {
	return &redact.Rules{Patterns: []*pattern.Pattern{pattern.MustCompile(expression)}, With: "X"}
}

func TestALetterIsDecodedUnlessItsFormatCanReadItAgain(t *testing.T) {
	rules := &scrub.Rules{Without: &value.Selection{Fields: map[string]*value.Selection{"pw": {}}}}
	for name, test := range map[string]struct {
		raw, event, want string
		isDecoded        bool
	}{
		"JSON":                       {`{"id": "a", "pw": "b"}`, `{"id":"a","pw":"b"}`, `{"id":"a"}`, false},
		"a row":                      {`a,b`, `{"id":"a","pw":"b"}`, `{"id":"a"}`, true},
		"a row that starts with {":   {`{a},b`, `{"id":"{a}","pw":"b"}`, `{"id":"{a}"}`, true},
		"the same, with no loss":     {`{a},b`, `{"id":"{a}","n":"b"}`, `{a},b`, false},
		"JSON that a format changes": {`{"id":"a"}`, `{"id":"a","group":"g","pw":"b"}`, `{"id":"a","group":"g"}`, true},
	} {
		entry := scrub.Entry{JSON: test.event, Raw: test.raw, AtSource: true, Rules: rules}
		record := entry.Record(newWorkspace())
		if record.Text != test.want || record.IsDecoded != test.isDecoded {
			t.Errorf("%s: got %s, decoded %v; want %s, %v", name, record.Text, record.IsDecoded, test.want, test.isDecoded)
		}
	}
}

func TestTheLetterOfALineHasTheEventThatStepsSee(t *testing.T) {
	const line = "say \"hi\"\t\\ \x01 é"
	w := newWorkspace()
	var e event.Event
	w.AdoptLine(&e, line)
	w.WriteLine(&e)
	entry := scrub.Entry{Raw: line}
	got := entry.Record(w).Text
	if got != e.JSON {
		t.Errorf("the letter has %s, and the event is %s", got, e.JSON)
	}
}

func TestRawLosesAMatchInARepeatedKey(t *testing.T) {
	for raw, want := range map[string]string{
		`{"a":"tok_A","a":"b"}`:                `{"a":"b"}`,
		`{"a": {"c": ["tok\u005fA"]}, "a": 1}`: `{"a":1}`,
		`{"a": "no tok_A", "a": "b c"}`:        `{"a": "no tok_A", "a": "b c"}`,
		`{"a": "tok_A"}`:                       `{"a":"X"}`,
	} {
		w := newWorkspace()
		var e event.Event
		_, err := w.Scan(&e, raw)
		if err != nil {
			t.Fatal(err)
		}
		e.SetRaw(raw)
		scrub.RedactRaw(w, redaction(`^tok_[A-Z]+$`), &e)
		if e.Raw != want {
			t.Errorf("%s became %s, want %s", raw, e.Raw, want)
		}
	}
}
