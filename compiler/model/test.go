package model

// Test is one of a spec's own test cases.
type Test struct {
	Component
	Inputs      []TestInput
	Expect      []Expectation
	DeadLetters int
	// Now is the time that the clock stands at, or nil.
	Now     *Text
	Secrets map[string]string
}

// TestInput is a payload for a source: File's content if that is not nil, or else Message.
type TestInput struct {
	Source Text
	// Meta is the driver's fields, as a JSON object.
	Meta    Text
	Message string
	File    *Text
}

// Expectation is all that a sink must get, as JSON texts.
type Expectation struct {
	Sink   Text
	Events []string
}
