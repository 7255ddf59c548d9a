package load

import "github.com/pipec-dev/pipec/compiler/model"

func (l *loader) test(n *node) *model.Test {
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
		expectation := model.Expectation{Sink: model.Text{Value: sink.key, Pos: sink.pos}}
		for _, event := range sink.children {
			expectation.Events = append(expectation.Events, event.json())
		}
		test.Expect = append(test.Expect, expectation)
	}
	return test
}

func testInput(n *node) model.TestInput {
	input := model.TestInput{Source: n.get("source").text, File: n.get("file").optionalText(), Meta: model.Text{Value: "{}", Pos: n.pos}}
	if meta := n.get("meta"); meta != nil {
		input.Meta = model.Text{Value: meta.json(), Pos: meta.pos}
	}
	if message := n.get("message"); message != nil {
		if input.Message = message.json(); message.kinds == model.String {
			input.Message = message.string()
		}
	}
	return input
}
