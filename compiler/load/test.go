package load

import (
	"fmt"
	"slices"

	"cuelang.org/go/cue"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

func (l *loader) test(n *node) *model.Test {
	l.refuseLoneEvents(n.get("expect"))
	l.refuseLoneEvents(n.get("expect_keys"))
	n = l.usable(n, "Test")
	test := &model.Test{DeadLetters: int(n.get("dead_letters").int()), Now: n.get("now").optionalText(), Secrets: map[string]string{}}
	for _, secret := range n.get("secrets").all() {
		test.Secrets[secret.key] = secret.string()
	}
	for _, input := range n.get("input").all() {
		if input.states("message") == input.states("file") {
			l.refuse(input.pos, "%s must have either a message or a file", input.path())
		}
		if input.get("source") != nil {
			test.Inputs = append(test.Inputs, testInput(input))
		}
	}
	for _, sink := range n.get("expect").all() {
		test.Expect = append(test.Expect, l.expectation(sink))
	}
	for _, sink := range n.get("expect_keys").all() {
		withKeys := l.expectation(sink)
		withKeys.HasKeys = true
		test.Expect = append(test.Expect, withKeys)
	}
	return test
}

func testInput(n *node) model.TestInput {
	input := model.TestInput{Source: n.get("source").text, File: n.get("file").optionalText(), Meta: model.Text{Value: "{}", Pos: n.pos}}
	if meta := n.get("meta"); meta != nil {
		input.Meta = model.Text{Value: meta.json(), Pos: meta.pos}
	}
	if message := n.get("message"); message != nil {
		input.Message = message.json()
		if message.kinds == model.String {
			input.Message = message.string()
		}
	}
	return input
}

// refuseLoneEvents takes out each expected event that stands in place of a list. The schema would take it for a
// golden file with the wrong keys.
func (l *loader) refuseLoneEvents(expect *node) {
	for _, sink := range slices.Clone(expect.all()) {
		if sink.kinds&(model.Record|model.String) == 0 || meansFile(sink) {
			continue
		}
		l.refuse(sink.text.Pos, "%s must be a list, but it is %s", sink.path(), describe(sink.kinds)).Help =
			"put it in brackets: [" + brief(sink.json()) + "]\nfor a golden file, write {file: \"NAME.ndjson\"}"
		expect.children = slices.DeleteFunc(expect.children, func(child *node) bool { return child == sink })
	}
}

func meansFile(sink *node) bool {
	if len(sink.children) != 1 {
		return false
	}
	_, isMisspelt := diag.Nearest(sink.children[0].key, []string{"file"})
	return isMisspelt || sink.states("file")
}

func (l *loader) expectation(sink *node) model.Expectation {
	expectation := model.Expectation{Sink: model.Text{Value: sink.key, Pos: sink.pos}}
	if sink.kinds == model.Record {
		expectation.File = sink.get("file").optionalText()
		return expectation
	}
	events := l.expected(sink)
	expectation.Events = events.Parts
	expectation.AllowsOthers = events.IsOpen
	return expectation
}

func (l *loader) expected(n *node) model.Expected {
	e := model.Expected{Key: n.key, JSON: n.json()}
	switch n.kinds {
	case model.List:
		e.IsOpen = endsInEllipsis(asWritten(n), cue.AnyIndex)
		l.refuseTypedRest(n)
	case model.Record:
		e.IsOpen = endsInEllipsis(n.value, cue.AnyString)
		e.Absent = l.absentFields(n, e.IsOpen)
	}
	for _, child := range n.children {
		e.Parts = append(e.Parts, l.expected(child))
	}
	return e
}

// refuseTypedRest refuses a list such as `[...string]`, which would be taken for one that has no further elements.
func (l *loader) refuseTypedRest(n *node) {
	rest := asWritten(n).LookupPath(cue.MakePath(cue.AnyIndex))
	if rest.Exists() && !isAnything(rest) {
		l.refuse(n.text.Pos, "%s ends in a constraint on further elements, which a test cannot check", n.path()).Help =
			"write each element, or [] for none; a bare ... at the end allows any others"
	}
}

// absentFields gives the fields that an open record rules out. It refuses any other constraint on fields that the
// record gives no value, since events are compared with values.
func (l *loader) absentFields(n *node, isOpen bool) (absent []string) {
	fields, err := n.value.Fields(cue.Optional(true), cue.Patterns(true))
	if err != nil {
		return nil // the mistake is reported where it is
	}
	for fields.Next() {
		selector := fields.Selector()
		constraint := selector.ConstraintType()
		switch {
		case constraint == 0:
		case !isOpen, isAnything(fields.Value()):
			// A closed record has no other field to constrain, and `_` rules nothing out.
		case constraint == cue.OptionalConstraint && fields.Value().Err() != nil:
			absent = append(absent, selector.Unquoted())
		default:
			l.refuse(n.text.Pos, "%s has a constraint on %s, which a test cannot check", n.path(), constrained(selector)).Help =
				"write each field with its value, as in user: \"kim\"; for one that must be absent, write user?: _|_"
		}
	}
	return absent
}

func constrained(selector cue.Selector) string {
	if selector.ConstraintType() == cue.PatternConstraint {
		return "the fields that match a pattern"
	}
	return selector.String()
}

func isAnything(v cue.Value) bool { return fmt.Sprint(v) == "_" }

// asWritten gives a node's value before its default was taken, which closes a list.
func asWritten(n *node) cue.Value {
	selector := cue.Str(n.key)
	if n.parent.kinds == model.List {
		selector = cue.Index(slices.Index(n.parent.children, n))
	}
	return n.parent.value.LookupPath(cue.MakePath(selector))
}

// endsInEllipsis reports whether a struct or a list says that it takes anything more. To CUE, a plain struct takes
// more without saying so. A constraint such as `[...string]` describes the parts that are there, and does not count.
func endsInEllipsis(v cue.Value, others cue.Selector) bool {
	rest := v.LookupPath(cue.MakePath(others))
	return rest.Exists() && rest.IncompleteKind() == cue.TopKind
}
